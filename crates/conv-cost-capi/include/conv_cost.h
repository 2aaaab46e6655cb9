#ifndef CONV_COST_H
#define CONV_COST_H

/* Generated: UPDATE_HEADER=1 cargo test -p conv-cost-capi */

#include <stddef.h>
#include <stdint.h>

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

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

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

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CONV_COST_H */
