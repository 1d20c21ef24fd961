// Bundles TypeScript and its CSS for a page. `node bundle.mjs ENTRY FOLDER` writes FOLDER/script.js and style.css.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";

// Unlike `import`, `require` looks in NODE_PATH, where the CMake build keeps the packages.
const esbuild = createRequire(import.meta.url)("esbuild");

/** A comment with the licence of each package that has a file in the bundle. */
function licences(files) {
  const packageOf = (file) => /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file) ?? [];
  const folders = new Map(files.map(packageOf).map(([folder, name]) => [name, folder]));
  folders.delete(undefined);
  const texts = [...folders].sort().map(([name, folder]) => {
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file to keep`);
    return `${name}\n${readFileSync(path.join(folder, file), "utf8").trim()}\n`;
  });
  return texts.length === 0 ? "" : `/*! This page holds these libraries.\n\n${texts.join("\n")}*/\n`;
}

/** The script, with the libraries' licences, and the style sheet. `options` are esbuild's. */
export function bundle(entry, options = {}) {
  const { outputFiles, metafile } = esbuild.buildSync({
    entryPoints: [entry],
    outdir: "bundle",
    bundle: true,
    minify: true,
    target: "es2022",
    legalComments: "none",
    nodePaths: process.env.NODE_PATH?.split(path.delimiter),
    metafile: true,
    write: false,
    logLevel: "warning",
    ...options,
  });
  const text = (extension) => outputFiles.find((file) => file.path.endsWith(extension))?.text ?? "";
  return { script: licences(Object.keys(metafile.inputs)) + text(".js"), style: text(".css") };
}

if (path.basename(process.argv[1] ?? "") === path.basename(fileURLToPath(import.meta.url))) {
  const [entry, folder] = process.argv.slice(2);
  const { script, style } = bundle(entry);
  writeFileSync(path.join(folder, "script.js"), script);
  writeFileSync(path.join(folder, "style.css"), style);
}
