//! The columns that have a meaning.

use csv_dialect::same_name;
use itertools::chain;

/// The columns that decide a case's inputs and golden, besides the attributes.
pub(super) const DEFINING_COLUMNS: [&str; 10] = [
    "api_name",
    "tensor_view_shapes",
    "tensor_dtypes",
    "tensor_storage_shapes",
    "tensor_view_strides",
    "tensor_view_offsets",
    "output_tensor_indexes",
    "inplace_input_indexes",
    "golden_api",
    "input_data_ranges",
];
const OTHER_COLUMNS: [&str; 14] = [
    "testcase_name",
    "tensor_formats",
    "precision_tolerances",
    "absolute_precision",
    "is_enabled",
    "priority",
    "remark",
    "known_failure",
    "soc_series",
    "device_ids",
    "batch_axis",
    "batch_slice_info",
    "batch_seed",
    "manual_xpu_binaries",
];
pub(super) const ATTRIBUTE_COLUMNS: [&str; 10] = [
    "attributes",
    "attributes1",
    "attributes2",
    "attributes3",
    "attributes4",
    "attributes5",
    "attributes6",
    "attributes7",
    "attributes8",
    "attributes9",
];

/// The usual spelling of the column that `name` means, if it means one.
pub(crate) fn known_column(name: &str) -> Option<&'static str> {
    let mut known = chain!(DEFINING_COLUMNS, OTHER_COLUMNS, ATTRIBUTE_COLUMNS);
    known.find(|known| same_name(name, known))
}
