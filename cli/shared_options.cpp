// The flags that several commands share.
#include "cli/command.hpp"

namespace ledge {

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Option json_option(std::string help) { return {"--json", Option::Json{}, "", std::move(help)}; }

Option html_option(std::string& path) {
  return {"--html", &path, "FILE", "Write a report with charts, which opens offline"};
}

Options hardware_options(Request& request, int values_a_flag) {
  return {
      {"-c,--config", &request.configs, "PRESET|FILE", "The hardware: a preset, YAML or .cfg (default: coral-usb)",
       values_a_flag},
      {"--set", &request.settings, "KEY=VALUE", "Change a key of the hardware; `ledge config show` lists them"},
      {"--clock", &request.clock, "std|max|FREQUENCY",
       "A Coral's std is 250 MHz, its runtime's default, and max is 500 MHz"},
  };
}

Options request_options(Request& request, int values_a_flag) {
  Options options{
      {"MODEL", &request.models, "", "A .tflite, .onnx, .yaml, config.json or SCALE-Sim .csv file, or an example"},
      {"--input", &request.inputs, "[NAME=]1x224x224x3", "An input's shape, in the file's own layout", values_a_flag},
      {"--width", &request.widths, "W", "Width of the image, or length of a 1-D signal", values_a_flag},
      {"--height", &request.heights, "H", "Height of the image", values_a_flag},
      {"--size", &request.sizes, "S|WxH", "Both width and height", values_a_flag},
      {"--batch", &request.batches, "N", "Batch size", values_a_flag},
      {"--dim", &request.dims, "NAME=N", "A named dimension, such as a decoder's tokens and context", values_a_flag},
      {"--assume", &request.reading.readings, "LAYER=READING", "Overrule how a layer was assumed to follow the size"},
      {"--signature", &request.reading.signature, "NAME", "The entry point of a TFLite file that has several"},
      {"--trips", &request.trips, "N", "Iterations of each loop whose count depends on the data"},
      {"--assume-quantized", &request.assume_quantized, "", "Price a float model as if it were int8"},
      {"--weights", &request.weights, "TYPE", "Price weights as int4, int8, int16, float8, float16 or bfloat16"},
      {"--activations", &request.activations, "TYPE", "The same for activations"},
      {"--kv-cache", &request.kv_cache, "TYPE", "The same for the cache of keys and values"},
      {"-a,--multiple-subgraphs", &request.multiple_subgraphs, "",
       "Return to the chip after host operators, like edgetpu_compiler -a"},
      {"--cut", &request.cut, "TENSOR,...", "End the accelerator's part at these tensors, like edgetpu_compiler -i"},
      {"--engine", &request.engine, "analytic|systemc",
       "Time the program by formulas or by simulation (default: analytic)"},
      {"--objective", &request.objective, "latency|energy|edp|traffic",
       "What a mapping search minimises (default: latency)"},
      {"--no-fusion", &request.no_fusion, "", "Run each layer by itself on an array, and overlap none with the next"},
      {"-i,--form", &request.reading.topology_form, "conv|gemm", "The form of a SCALE-Sim topology"},
  };
  const Options hardware = hardware_options(request, values_a_flag);
  options.insert(options.begin() + 1, hardware.begin(), hardware.end());
  return options;
}

}  // namespace ledge
