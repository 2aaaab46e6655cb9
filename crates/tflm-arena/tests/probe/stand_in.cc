// An `ethos-u` kernel for the host build of TFLite Micro, which has none. It computes nothing. It
// takes what a kernel needs to call the NPU's driver: a small record, and for each of its tensors an
// address and a size.

#include <cstddef>
#include <cstdint>

// The package has no headers, so these declare the little that is used of its library.
namespace tflite::micro {
struct TfLiteContext;
struct Node {
  const int *input_count, *output_count;
};
struct Registration {
  void *(*init)(TfLiteContext *, const char *, size_t);
  void *free;
  int (*prepare)(TfLiteContext *, Node *);
  void *invoke, *reset;
  int32_t builtin_code;
  const char *name;
};
template <unsigned> struct MicroMutableOpResolver {
  Registration *FindOp(const char *) const;
};
void *MicroContextAllocatePersistentBuffer(TfLiteContext *, size_t);
int MicroContextRequestScratchBufferInArena(TfLiteContext *, size_t, int *);
} // namespace tflite::micro

using namespace tflite::micro;

static void *init(TfLiteContext *context, const char *, size_t) {
  return MicroContextAllocatePersistentBuffer(context, 16);
}

static int prepare(TfLiteContext *context, Node *node) {
  size_t table = 8 * (*node->input_count + *node->output_count);
  int index;
  return MicroContextRequestScratchBufferInArena(context, table, &index) ||
         MicroContextRequestScratchBufferInArena(context, table, &index);
}

// The library does not export `AddCustom`, so this takes the place of an example's operator.
extern "C" bool add_stand_in(MicroMutableOpResolver<200> *resolver) {
  Registration *entry = resolver->FindOp("BasicClassifier");
  if (entry) *entry = {init, nullptr, prepare, nullptr, nullptr, entry->builtin_code, "ethos-u"};
  return entry;
}
