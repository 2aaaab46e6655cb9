#ifndef CONV_COST_H
#define CONV_COST_H

/* Generated: UPDATE_HEADER=1 cargo test -p conv-cost-capi */

#include <stddef.h>
#include <stdint.h>

// Data type of a tensor: an 8-bit integer without a sign.
#define CONV_COST_UINT8 5

// Data type of a tensor: a 32-bit integer.
#define CONV_COST_INT32 6

// Data type of a tensor: a 64-bit integer.
#define CONV_COST_INT64 7

// Data type of a tensor: a truth value.
#define CONV_COST_BOOL 8

// Role: the caller provides the tensor.
#define CONV_COST_INPUT 0

// Role: weights, biases or another constant.
#define CONV_COST_CONSTANT 1

// Role: an LSTM's state, which is kept between runs.
#define CONV_COST_STATE 2

// Flag: the window has `SAME` padding, and not `VALID`.
#define CONV_COST_PADDED 1

// Flag: a ReLU is fused into the node.
#define CONV_COST_CLAMPED 2

// Flag: a reduction or a fully connected layer keeps its input's rank.
#define CONV_COST_KEEP_DIMS 4

// Flag: a resize aligns the corners.
#define CONV_COST_ALIGN_CORNERS 8

// Flag: a resize has half-pixel centres.
#define CONV_COST_HALF_PIXEL 16

// Flag: a matrix product transposes its first input, or an LSTM's data has time first.
#define CONV_COST_TRANSPOSE_FIRST 32

// Flag: a matrix product transposes its second input.
#define CONV_COST_TRANSPOSE_SECOND 64

// Data type: an 8-bit integer.
#define CONV_COST_INT8 0

// Data type: a 16-bit integer.
#define CONV_COST_INT16 1

// Data type: an 8-bit float.
#define CONV_COST_QUARTER 2

// Data type: a 16-bit float.
#define CONV_COST_HALF 3

// Data type: a 32-bit float.
#define CONV_COST_FLOAT 4

// Work: the forward pass of a layer that stands alone.
#define CONV_COST_FORWARD 0

// Work: the forward pass between two other layers, which on Ethos-U changes layouts and hides the
// fetch of the first weights.
#define CONV_COST_FORWARD_INNER 1

// Work: the gradient of the input. IPU only.
#define CONV_COST_BACKWARD 2

// Work: the gradient of the weights. IPU only.
#define CONV_COST_WEIGHT_UPDATE 3

// Goal: the fewest cycles within the arena.
#define CONV_COST_PERFORMANCE 0

// Goal: the least SRAM.
#define CONV_COST_SIZE 1

// How a call ended.
typedef enum ConvCostStatus {
  // It did its job.
  CONV_COST_STATUS_OK = 0,
  // A pointer is null, or a name, setup, layer or file is not valid.
  CONV_COST_STATUS_INVALID_ARGUMENT = 1,
  // The layer is valid, but this hardware cannot run it.
  CONV_COST_STATUS_UNSUPPORTED = 2,
  // No plan stays within the memory allowed.
  CONV_COST_STATUS_DOES_NOT_FIT = 3,
  // The search ended before it had found a plan.
  CONV_COST_STATUS_OUT_OF_BUDGET = 4,
  // A fault in the library. The model should only be freed.
  CONV_COST_STATUS_INTERNAL = 5,
} ConvCostStatus;

// A network. Only one thread may use it at a time.
typedef struct ConvCostGraph ConvCostGraph;

// One piece of hardware. Only one thread may use it at a time.
typedef struct ConvCostModel ConvCostModel;

// One spatial dimension.
typedef struct ConvCostAxis {
  // The input's size.
  uint32_t field;
  // The kernel's size.
  uint32_t kernel;
  // The stride.
  uint32_t stride;
  // The kernel's dilation.
  uint32_t dilation;
  // The input's dilation, which a transposed convolution has above 1.
  uint32_t input_dilation;
  // Zeros before and after the input.
  uint32_t padding[2];
} ConvCostAxis;

// A convolution. A matrix product is one with a batch of its rows and a field of 1.
typedef struct ConvCostLayer {
  // The data type of the input and the weights.
  uint32_t data_type;
  // The number of samples.
  uint32_t batch;
  // The number of groups. A depthwise layer has one for each channel.
  uint32_t groups;
  // The input channels of one group.
  uint32_t in_channels;
  // The output channels of one group.
  uint32_t out_channels;
  // How many of the axes count: 1 to 3.
  uint32_t rank;
  // The spatial dimensions, outermost first.
  struct ConvCostAxis axes[3];
} ConvCostLayer;

// The time of one resource or stage.
typedef struct ConvCostPart {
  // Its name.
  char name[32];
  // How long it is busy.
  uint64_t cycles;
} ConvCostPart;

// What a layer costs.
typedef struct ConvCostEstimate {
  // The time that it takes.
  uint64_t cycles;
  // Its working memory: SRAM on Ethos-U, one tile's temporary memory on the IPU.
  uint64_t memory_bytes;
  // The share of the hardware's peak rate that it reaches.
  double utilisation;
  // 1 if the parts work at once, and 0 if they follow one another.
  uint32_t parts_overlap;
  // How many of the parts count.
  uint32_t part_count;
  // The parts, longest first, so that the first is the bottleneck.
  struct ConvCostPart parts[16];
  // Why the layer lies outside what the model was validated on, or else empty.
  char unvalidated[128];
} ConvCostEstimate;

// What a whole network costs on Ethos-U.
typedef struct ConvCostNetwork {
  // The time on the NPU.
  uint64_t cycles;
  // The peak of SRAM.
  uint64_t sram_bytes;
  // How many operators stay on the CPU, and are missing from the cycles.
  uint64_t cpu_operators;
  // Why the network lies outside what the model was validated on, or else empty.
  char unvalidated[128];
} ConvCostNetwork;

// Sizes, outermost first. Feature maps are NHWC.
typedef struct ConvCostShape {
  // How many of the sizes count.
  uint32_t rank;
  // The sizes.
  uint32_t sizes[16];
} ConvCostShape;

// A tensor that no node makes. Zeros are an 8-bit input.
typedef struct ConvCostTensor {
  // Its role.
  uint32_t role;
  // Its data type.
  uint32_t data_type;
  // Its shape.
  struct ConvCostShape shape;
  // The entropy of 8-bit weights, up to 8 bits. With 0, and no zeros, they are typical.
  double entropy_bits;
  // The share of the weights that is zero.
  double zero_share;
} ConvCostTensor;

// An operator. A stride or a dilation that is left at 0 counts as 1.
typedef struct ConvCostNode {
  // Null, or a name for results and errors.
  const char *name;
  // TensorFlow Lite's name for the operator, such as "CONV_2D".
  const char *op;
  // Its tensors: data, then any weights, then any bias.
  const uint32_t *inputs;
  // How many there are.
  size_t input_count;
  // What the README lists for the operator, such as axes or a shape.
  const uint32_t *settings;
  // How many there are.
  size_t setting_count;
  // Height and width.
  uint32_t stride[2];
  // Height and width.
  uint32_t dilation[2];
  // Any of the flags.
  uint32_t flags;
} ConvCostNode;

// What a whole graph costs.
typedef struct ConvCostGraphEstimate {
  // The time on the accelerator.
  uint64_t cycles;
  // Where the vendor's figure is likely to lie. An end that was not measured is 0 or UINT64_MAX.
  uint64_t cycles_range[2];
  // The peak of working memory: SRAM on Ethos-U.
  uint64_t sram_bytes;
  // As `cycles_range`.
  uint64_t sram_range[2];
  // Weights, biases and tables.
  uint64_t constant_bytes;
  // How many nodes there are.
  uint64_t node_count;
  // The first of them during which the peak is reached.
  uint64_t peak_node;
  // How many of them are missing from the cycles.
  uint64_t uncounted_nodes;
  // 1 if SRAM is so short that the estimate is less sure.
  uint32_t is_tight;
  // Why the graph lies outside what the model was validated on, or else empty.
  char unvalidated[128];
} ConvCostGraphEstimate;

// What one node costs.
typedef struct ConvCostNodeEstimate {
  // The start of its name.
  char name[128];
  // The name of its operator.
  char op[64];
  // The shape of its first output.
  struct ConvCostShape shape;
  // Its time. One that is fused into another takes 0.
  uint64_t cycles;
  // The working memory in use while it runs.
  uint64_t memory_bytes;
  // The resource that takes longest, or else empty.
  char bottleneck[32];
  // Why it is missing from the cycles, as when it stays on the CPU, or else empty.
  char uncounted[128];
} ConvCostNodeEstimate;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The name of the target at `index`, from 0, or null past the last. It lasts for ever.
const char *conv_cost_target_name(size_t index);

// Makes the model of any Ethos-U or IPU, with its vendor's defaults. On failure `*model` is null.
//
// # Safety
// Each pointer is null or valid, and the string ends in a zero.
enum ConvCostStatus conv_cost_target(const char *name, struct ConvCostModel **model);

// Makes the model of an Ethos-U, such as "ethos-u55-128".
//
// `ini` is the text of a Vela configuration file, or null for Arm's own. A null `system_config`
// or `memory_mode` is the accelerator's default. On failure `*model` is null.
//
// # Safety
// Each pointer is null or valid, and each string ends in a zero.
enum ConvCostStatus conv_cost_ethos_u(const char *accelerator,
                                      const char *ini,
                                      const char *system_config,
                                      const char *memory_mode,
                                      struct ConvCostModel **model);

// Gives an Ethos-U this many `bytes` of SRAM and a `goal`, as Vela's `--arena-cache-size` and
// `--optimise` do. With 0 bytes, its memory mode's size holds. On failure it is left as it was.
//
// # Safety
// `model` is null or valid, and no other thread is using it.
enum ConvCostStatus conv_cost_set_arena(struct ConvCostModel *model, uint64_t bytes, uint32_t goal);

// Makes the model of an IPU: "ipu1", "ipu2" or "ipu21".
//
// `options` is null, or such as "partialsType=half;availableMemoryProportion=0.3". Each search
// takes at most `budget` steps; 0 is the default. On failure `*model` is null.
//
// # Safety
// Each pointer is null or valid, and each string ends in a zero.
enum ConvCostStatus conv_cost_ipu(const char *chip,
                                  const char *options,
                                  uint64_t budget,
                                  struct ConvCostModel **model);

// Makes a roofline model, for hardware of your own. On failure `*model` is null.
//
// # Safety
// `model` is null or valid.
enum ConvCostStatus conv_cost_roofline(uint64_t macs_per_cycle,
                                       double bytes_per_cycle,
                                       struct ConvCostModel **model);

// Frees a model. Null is passed over.
//
// # Safety
// `model` is null, or was made by this library and is not used again.
void conv_cost_free(struct ConvCostModel *model);

// A layer with these channels, no padding, and 1 for every other size.
struct ConvCostLayer conv_cost_layer(uint32_t data_type,
                                     uint32_t in_channels,
                                     uint32_t out_channels);

// Estimates `work` on `layer`. On failure `*estimate` is left as it was.
//
// # Safety
// Each pointer is null or valid, and no other thread is using `model`.
enum ConvCostStatus conv_cost_estimate(struct ConvCostModel *model,
                                       const struct ConvCostLayer *layer,
                                       uint32_t work,
                                       struct ConvCostEstimate *estimate);

// Estimates a whole .tflite file on an Ethos-U. On failure `*network` is left as it was.
//
// # Safety
// Each pointer is null or valid, `bytes` for `length` bytes, and no other thread is using `model`.
enum ConvCostStatus conv_cost_estimate_tflite(struct ConvCostModel *model,
                                              const uint8_t *bytes,
                                              size_t length,
                                              struct ConvCostNetwork *network);

// The message of this thread's last failure, or an empty string. It lasts until the next failure.
const char *conv_cost_last_error(void);

// Makes an empty graph. On failure `*graph` is null.
//
// # Safety
// `graph` is null or valid.
enum ConvCostStatus conv_cost_graph(struct ConvCostGraph **graph);

// Makes the graph of a .tflite or a .tosa file. Nothing can be added to it. On failure `*graph` is
// null.
//
// # Safety
// Each pointer is null or valid, `bytes` for `length` bytes.
enum ConvCostStatus conv_cost_graph_read(const uint8_t *bytes,
                                         size_t length,
                                         struct ConvCostGraph **graph);

// Frees a graph. Null is passed over.
//
// # Safety
// `graph` is null, or was made by this library and is not used again.
void conv_cost_graph_free(struct ConvCostGraph *graph);

// Adds a tensor, and gives its number in `*id`.
//
// # Safety
// Each pointer is null or valid, and no other thread is using `graph`.
enum ConvCostStatus conv_cost_graph_tensor(struct ConvCostGraph *graph,
                                           const struct ConvCostTensor *tensor,
                                           uint32_t *id);

// Adds a node, and gives the number of its first output in `*output`. Any others follow that
// number. On failure the graph is left as it was.
//
// # Safety
// Each pointer is null or valid, those in `node` too, and no other thread is using `graph`.
enum ConvCostStatus conv_cost_graph_node(struct ConvCostGraph *graph,
                                         const struct ConvCostNode *node,
                                         uint32_t *output);

// Has the graph return the tensor `id`. Without any such call, it returns what no node reads.
//
// # Safety
// `graph` is null or valid, and no other thread is using it.
enum ConvCostStatus conv_cost_graph_output(struct ConvCostGraph *graph, uint32_t id);

// Estimates `graph` on `model`, whose cache makes another version of the graph cheaper to cost.
// The first `capacity` nodes get their results in `nodes`, which may be null if that is 0. On
// failure nothing is written.
//
// # Safety
// Each pointer is null or valid, `nodes` for `capacity` results, and no other thread is using
// `model` or `graph`.
enum ConvCostStatus conv_cost_estimate_graph(struct ConvCostModel *model,
                                             struct ConvCostGraph *graph,
                                             struct ConvCostGraphEstimate *estimate,
                                             struct ConvCostNodeEstimate *nodes,
                                             size_t capacity);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CONV_COST_H */
