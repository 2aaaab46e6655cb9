// Costs one layer on three kinds of hardware, then shows how failures come back.
// With a .tflite file as its argument, it costs that too.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <memory>
#include <vector>

#include "conv_cost.h"

namespace {

using Model = std::unique_ptr<ConvCostModel, decltype(&conv_cost_free)>;

void require(ConvCostStatus status) {
    if (status != CONV_COST_STATUS_OK) {
        std::cerr << "error: " << conv_cost_last_error() << '\n';
        std::exit(1);
    }
}

template <typename Make, typename... Arguments>
Model make(Make make, Arguments... arguments) {
    ConvCostModel *model;
    require(make(arguments..., &model));
    return Model(model, conv_cost_free);
}

ConvCostLayer three_by_three(uint32_t data_type) {
    ConvCostLayer layer = conv_cost_layer(data_type, 32, 64);
    layer.rank = 2;
    layer.axes[0] = layer.axes[1] = {28, 3, 1, 1, 1, {1, 1}};
    return layer;
}

void show(const char *name, const Model &model, ConvCostLayer layer, uint32_t work) {
    ConvCostEstimate estimate;
    ConvCostStatus status = conv_cost_estimate(model.get(), &layer, work, &estimate);
    std::cout << name << ": ";
    if (status == CONV_COST_STATUS_OK) {
        std::cout << estimate.cycles << " cycles, bound by " << estimate.parts[0].name << '\n';
    } else {
        std::cout << "status " << status << ", " << conv_cost_last_error() << '\n';
    }
}

}  // namespace

int main(int count, char **arguments) {
    Model npu = make(conv_cost_ethos_u, "ethos-u55-128", nullptr, nullptr, "Shared_Sram");
    Model ipu = make(conv_cost_ipu, "ipu2", "partialsType=half", 0);
    Model own = make(conv_cost_roofline, 256, 16.0);
    ConvCostLayer int8 = three_by_three(CONV_COST_INT8), half = three_by_three(CONV_COST_HALF);
    show("Ethos-U", npu, int8, CONV_COST_FORWARD_INNER);
    show("IPU", ipu, half, CONV_COST_WEIGHT_UPDATE);
    show("roofline", own, int8, CONV_COST_FORWARD);

    show("no channels", npu, conv_cost_layer(CONV_COST_INT8, 0, 8), CONV_COST_FORWARD);
    show("no such type", npu, conv_cost_layer(99, 8, 8), CONV_COST_FORWARD);
    show("no model", Model(nullptr, conv_cost_free), int8, CONV_COST_FORWARD);
    show("training", npu, int8, CONV_COST_BACKWARD);
    show("too large", ipu, conv_cost_layer(CONV_COST_HALF, 1 << 16, 1 << 16), CONV_COST_FORWARD);

    if (count > 1) {
        std::ifstream file(arguments[1], std::ios::binary);
        std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
        ConvCostNetwork network;
        require(conv_cost_estimate_tflite(npu.get(), bytes.data(), bytes.size(), &network));
        std::cout << "network: " << network.cycles << " cycles, " << network.sram_bytes << " bytes\n";
    }
}
