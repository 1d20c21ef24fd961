#include "report/words/rule_table.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

namespace ledge {
namespace {

constexpr auto kRules = std::to_array<RuleWords>({
    {Rule::shape_folding, "folded shape arithmetic",
     "{op} only computes shapes, so it is worked out before the model runs."},
    {Rule::unreadable_operator, "operator too new",
     "{op} is newer than the compiler, which cannot read the file and so rejects all of it.",
     "Build it from older operators, or end the model before it."},
    {Rule::unreadable_version, "version too new",
     "This {op} is version {count}. The compiler can read versions up to {limit}, and rejects the whole file.",
     "Drop the option or the type that needs the newer version, or end the model before it."},
    {Rule::open_batch, "open batch",
     "The file leaves the batch or the size open, and computes the shape of {tensor} at run time. The compiler has "
     "refused such a model for its dynamic-sized tensors.",
     "Fix the batch and the size, so that the shape is a constant."},
    {Rule::unsupported_operator, "unsupported operator", "The accelerator has no {op}."},
    {Rule::unknown_operator, "unknown operator",
     "ledge does not know {op}, so its cost on the host is a guess from its tensors."},
    {Rule::custom_operator, "custom operator", "{op} is a custom operator, which only the host can run."},
    {Rule::flex_operator, "Flex operator",
     "{op} is a TensorFlow (Flex) operator, which only TensorFlow's runtime can run."},
    {Rule::control_flow, "control flow",
     "This {op} is part of a branch or a loop on the data, and the accelerator runs a fixed sequence.",
     "Unroll it, or move it into the application."},
    {Rule::dynamic_shape, "dynamic shape",
     "The shape of {tensor} depends on the data, and the accelerator needs it in advance.",
     "Export with fixed shapes, or cut the model before it."},
    {Rule::not_quantized, "not 8-bit", "{tensor} is {type}, and the accelerator works on 8-bit quantized tensors only.",
     "Quantize the model to int8, its inputs and outputs too."},
    {Rule::operator_version, "operator version",
     "This {op} is version {count}, and the compiler maps versions up to {limit}.",
     "Convert again so that the older version serves, as with a fixed batch."},
    {Rule::older_compiler, "older compiler", "Compiler {limit} leaves this {op} on the host; compiler {count} maps it.",
     "Use the newer compiler."},
    {Rule::rank_limit, "too many dimensions",
     "{tensor} is {shape}, and only the three innermost dimensions may exceed 1.",
     "Use a batch of 1, and tensors of at most rank 4."},
    {Rule::batch_limit, "batch above 1",
     "{op} works across the batch of {tensor}, {shape}, which the accelerator cannot.",
     "Use a batch of 1, and tensors of at most rank 4."},
    {Rule::runtime_weights, "weights not constant",
     "The weights of this {op} are computed at run time; they must be constants.", "Make the weights constant."},
    {Rule::operator_option, "unsupported option", "The accelerator has {op}, but not with these options.",
     "Use the operator's plain form."},
    {Rule::size_limit, "too large for the accelerator",
     "This {op} of {input} needs {needed}, and the compiler puts it on the accelerator only up to {available}.",
     "Shrink the input, or split the layer."},
    {Rule::resize_limit, "resize too large", "The compiler refuses to resize {input} to {output} in one step.",
     "Resize in smaller steps, or leave it last and on the host."},
    {Rule::after_host_operator, "follows a host operator",
     "It could run on the accelerator, but it follows an operator that cannot, and without -a the compiler "
     "does not return from the host."},
    {Rule::user_cut, "past the cut", "It lies past a tensor named in --cut."},
    {Rule::weights, "weights", "The weights of this {op}, padded to the hardware's widths."},
    {Rule::sparse_weights, "sparse weights",
     "This {op} stores and multiplies {count} of each {limit} weights, with the metadata that places them."},
    {Rule::unused_sparsity, "unused sparsity",
     "The weights of this {op} are {count}:{limit} sparse, and run as dense: it is on no array whose "
     "sparsity.patterns hold that."},
    {Rule::constant_operand, "constant operand", "The constant operand of this {op}."},
    {Rule::lookup_table, "lookup table", "A table that the compiler adds for this {op}."},
    {Rule::relayout_matrix,
     "relayout matrix",
     "The chip pads a tensor's innermost dimension. Turning {input} into {output} must move that padding, "
     "which the compiler does by multiplying with {needed} of zeros and ones, a matrix that is "
     "stored like weights.",
     "",
     {Choice::view, "Turning {input} into {output} moves no data, and is free."}},
    {Rule::cache_capacity,
     "cache full",
     "Its {needed} of parameters do not fit the {available} left in the on-chip cache, so they are streamed in "
     "for every inference.",
     "",
     {Choice::cached, "Its {needed} of parameters stay in the on-chip cache."}},
    {Rule::cache_core_capacity, "too wide to cache",
     "The cache is split among the chip's cores. This layer needs {needed} on one core, which has {available} free, "
     "so its parameters are streamed in for every inference."},
    {Rule::unseen_operator, "unconfirmed operator",
     "The vendor documents {op}, but no known compiled file has one, so ledge prices it like similar operators."},
    {Rule::single_example, "single example", "Part of what this {op} costs was read from one compiled file alone."},
    {Rule::channel_limit, "too many features",
     "This {op} has {count} input features; above about {limit} it stops the compiler."},
    {Rule::file_overhead, "file overhead", "Headers and tables of the compiled file."},
    {Rule::host_tensors, "host tensors", "The weights and names that the file keeps for the host."},
    {Rule::layer_instructions, "instructions",
     "The instructions for this {op}, which are sent again on every inference."},
    {Rule::uneven_split, "uneven split",
     "Its {output} output does not divide evenly among the chip's cores, so cores with "
     "different shares each need their own instructions."},
    {Rule::row_bands,
     "row bands",
     "Its feature maps need {needed} on each of the chip's cores, which have {available}, so it "
     "runs in bands (strips of the image), and each band repeats the instructions.",
     "",
     {Choice::whole, "Its feature maps fit on the chip whole."}},
    {Rule::activation_spill, "spill",
     "There is no room on the chip to keep {tensor}, {shape}, until it is needed, so it is sent to the host "
     "and read back."},
    {Rule::activation_too_large, "tensor too large",
     "{tensor}, {shape}, needs {needed} on each of the chip's cores, which have {available}."},
    {Rule::activation_overflow, "activations overflow",
     "With all the bands and spills that ledge knows of, it needs {needed} on each core, which has {available}. It is "
     "priced as if the compiler found room."},
    {Rule::uneven_regather, "uneven reshape",
     "Reshaping {tensor}, which is split unevenly, needs {needed} on one core, which has {available}."},
    {Rule::instruction_limit, "instruction limit",
     "The instructions take {needed}, and the most known to compile in time is {available}."},
    {Rule::tiling, "tiling",
     "This {op} runs in pieces that take {needed} of the {available} free beside the kept tensors."},
    {Rule::dataflow, "dataflow", "The flexible array runs this {op} {dataflow}."},
    {Rule::kept_on_chip,
     "room on chip",
     "{tensor} goes off chip and is read back. To stay, its {needed} would have to share {available} with the "
     "tiles of the layers that run meanwhile.",
     "",
     {Choice::on_chip, "{tensor}, {needed}, stays on the chip until it is read."}},
    {Rule::fusion,
     "fused stage",
     "A stage of {count} fused layers ends here, so {tensor}, {shape}, is stored whole. A longer stage would not fit "
     "on the chip, or would cost more than it saves.",
     "",
     {Choice::fused,
      "{tensor} stays inside a stage of {count} fused layers, whose count of bands (strips) is {limit}."}},
    {Rule::band_halos,
     "band halos",
     "The rows of {tensor} that two bands (strips) share are computed twice.",
     "",
     {Choice::on_chip, "The rows of {tensor} that two bands (strips) share wait in a line buffer of {needed}."}},
    {Rule::held_weights,
     "weights across bands",
     "This {op} is fused with its neighbours and runs in bands (strips), each of which loads its {needed} of weights "
     "again. To stay, they would have to share {available} with the bands and tiles.",
     "",
     {Choice::cached, "The {needed} of weights of this {op} stay on the chip from one band to the next."}},
    {Rule::riding, "fused elementwise layer",
     "This {op} works on each finished tile of the layer before it, while the array computes the next."},
    {Rule::early_load, "early load",
     "The first {needed} that this {op} reads are loaded while the layer before it ends."},
    {Rule::running_softmax, "running softmax",
     "This {op} takes {count} of its {limit} keys at a time, and rescales the sums so far after each part."},
    {Rule::masked_keys, "masked keys", "Its bands skip what the mask hides, and compute {count} of {limit} scores."},
    {Rule::operand_refetch, "operand fetched again",
     "{tensor} needs {needed} and half of its double buffer holds {available}, so it is fetched from DRAM "
     "more than once."},
    {Rule::off_chip_traffic, "off-chip traffic", "Data that this {op} moves to and from off-chip memory."},
    {Rule::kv_cache,
     "KV cache",
     "The KV cache, {needed}, lies off chip and is read at each step: beside the tiles, it does not fit in "
     "{available}.",
     "",
     {Choice::on_chip, "The KV cache, {needed}, stays in the chip's {available}."}},
    {Rule::expert_routing, "expert routing",
     "The tokens spread evenly over as many experts as they can, so the weights of {count} of {limit} are read."},
    {Rule::link_bound, "memory-bound or compute-bound", "The limit moves between off-chip bandwidth and compute."},
    {Rule::compute, "compute", "The arithmetic of this {op}, whose output is {output}."},
    {Rule::idle_rows, "idle rows", "This {op} leaves some of the array's rows unused."},
    {Rule::idle_columns, "idle columns", "This {op} leaves some of the array's columns, or vector lanes, unused."},
    {Rule::idle_cores, "idle cores", "This {op} does not divide evenly among the cores."},
    {Rule::fill_and_drain, "fill and drain", "The array is loaded, filled and drained for this {op}."},
    {Rule::issue, "command issue", "The array waits for the commands of this {op}."},
    {Rule::core_sums, "sums between cores", "The cores that share the reduction of this {op} exchange their sums."},
    {Rule::host_compute, "host compute", "This {op} runs on the host's CPU."},
    {Rule::call_overhead, "call overhead", "The fixed cost of each call to the accelerator."},
    {Rule::input_transfer, "input transfer", "Sending the input to the accelerator."},
    {Rule::output_transfer, "output transfer", "Reading the output back from the accelerator."},
    {Rule::memory_stall, "memory stall", "This {op} waits for its data."},
    {Rule::memory_bandwidth, "on-chip bandwidth", "This {op} waits for a memory on the chip."},
    {Rule::clock, "clock", "The same cycles of work take another time at another clock."},
});

}  // namespace

std::span<const RuleWords> rule_table() { return kRules; }

const RuleWords& words_for(Rule rule) {
  const auto row = std::ranges::find(kRules, rule, &RuleWords::rule);
  if (row == kRules.end()) throw std::logic_error("the rule " + std::string(to_string(rule)) + " has no words");
  return *row;
}

}  // namespace ledge
