import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";
import type { Layer } from "../data";

export const NODE = { width: 232, height: 46 };

export interface Layout {
  width: number;
  height: number;
  /** The top left corner of each layer that is drawn. */
  nodes: Map<number, { x: number; y: number }>;
  edges: { from: number; to: number; path: string }[];
}

/** Through the middles of the segments, which rounds the corners. */
function curve(points: { x: number; y: number }[]): string {
  const [first, last] = [points[0], points[points.length - 1]];
  const bends = points.slice(1, -1).map(({ x, y }, at) => {
    const next = points[at + 2];
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return `M${first.x} ${first.y}${bends.join("")}L${last.x} ${last.y}`;
}

/** Lays out some of the layers, from top to bottom. */
export function layOut(layers: Layer[], ids: number[]): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ nodesep: 24, ranksep: 26, edgesep: 14, marginx: 20, marginy: 28 });
  for (const id of ids) graph.setNode(String(id), { ...NODE });
  for (const id of ids) {
    for (const from of layers[id].reads) if (graph.hasNode(String(from))) graph.setEdge(String(from), String(id), {});
  }
  layout(graph);
  const corner = ({ x = 0, y = 0 }: NodeLabel) => ({ x: x - NODE.width / 2, y: y - NODE.height / 2 });
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    nodes: new Map(ids.map((id) => [id, corner(graph.node(String(id)))])),
    edges: graph.edges().map((edge) => ({ from: +edge.v, to: +edge.w, path: curve(graph.edge(edge).points ?? []) })),
  };
}
