//! The header as C++.

use core::fmt::{self, Write};

use tflm_arena::ALIGNMENT;

use super::TflmHeader;
use crate::prelude::*;

/// The methods for operators whose optimised kernels have buffers of their own.
const OPTIMISED: [&str; 8] = [
    "AddAveragePool2D",
    "AddBatchMatMul",
    "AddConv2D",
    "AddDepthwiseConv2D",
    "AddFullyConnected",
    "AddSvdf",
    "AddTransposeConv",
    "AddUnidirectionalSequenceLSTM",
];

impl TflmHeader {
    fn sizes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "// alignas(kAlignment) uint8_t arena[kArenaSize];")?;
        writeln!(f, "constexpr std::size_t kAlignment = {ALIGNMENT};")?;
        if OPTIMISED.iter().any(|it| self.methods.contains(it)) {
            writeln!(
                f,
                "// For the reference kernels. With CMSIS-NN, the CPU's operators may need more."
            )?;
        }
        writeln!(
            f,
            "constexpr std::size_t kArenaSize = {};",
            self.model.arena_bytes
        )?;
        if let Some(bytes) = self.model.cache_bytes {
            writeln!(
                f,
                "// The fast memory to give the NPU's driver: SRAM outside the arena."
            )?;
            writeln!(f, "constexpr std::size_t kCacheSize = {bytes};")?;
        }
        if let count @ 1.. = self.resource_variables {
            writeln!(
                f,
                "// For tflite::MicroResourceVariables::Create, which the interpreter needs."
            )?;
            writeln!(f, "constexpr int kResourceVariableCount = {count};")?;
        }
        Ok(())
    }

    fn resolver(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.methods.len() + self.own.len();
        writeln!(
            f,
            "using OpResolver = tflite::MicroMutableOpResolver<{count}>;\n"
        )?;
        if !self.own.is_empty() {
            writeln!(
                f,
                "// TFLite Micro has no kernel for these. Define each in this namespace."
            )?;
            for function in self.own.values() {
                writeln!(f, "TFLMRegistration* {function}();")?;
            }
            writeln!(f)?;
        }
        writeln!(
            f,
            "inline TfLiteStatus AddOperators(OpResolver& resolver) {{"
        )?;
        for method in &self.methods {
            writeln!(f, "  TF_LITE_ENSURE_STATUS(resolver.{method}());")?;
        }
        for (name, function) in &self.own {
            let name = Literal(name);
            writeln!(
                f,
                "  TF_LITE_ENSURE_STATUS(resolver.AddCustom({name}, {function}()));"
            )?;
        }
        writeln!(
            f,
            "  // AddEthosU succeeds even in a library that was built without the NPU's kernel."
        )?;
        writeln!(
            f,
            "  return resolver.FindOp(\"ethos-u\") ? kTfLiteOk : kTfLiteError;\n}}"
        )
    }
}

impl fmt::Display for TflmHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (accelerator, namespace) = (self.model.accelerator, &self.namespace);
        let guard = format!("NPU_CONFIG_TFLM_{}_H", namespace.replace("::", "_0"));
        writeln!(
            f,
            "// The arena and the operators of one model that was compiled for {accelerator}.\n\
             // Write it anew with `npu-config emit tflm` whenever the model is compiled.\n\n\
             #ifndef {guard}\n#define {guard}\n\n\
             #include <cstddef>\n\n\
             #include \"tensorflow/lite/micro/micro_mutable_op_resolver.h\"\n\n\
             namespace {namespace} {{\n"
        )?;
        self.sizes(f)?;
        writeln!(f)?;
        self.resolver(f)?;
        writeln!(f, "\n}}  // namespace {namespace}\n\n#endif")
    }
}

/// A C++ string literal. Octal escapes, unlike hexadecimal ones, end after three digits.
struct Literal<'a>(&'a str);

impl fmt::Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for byte in self.0.bytes() {
            match char::from(byte) {
                c if c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.') => {
                    f.write_char(c)?
                }
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('"')
    }
}
