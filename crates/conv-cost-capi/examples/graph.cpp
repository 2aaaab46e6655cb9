// Builds a small network, costs it node by node, and asks what a smaller arena would cost.

#include <cstdlib>
#include <iostream>
#include <vector>

#include "conv_cost.h"

namespace {

void require(ConvCostStatus status) {
    if (status != CONV_COST_STATUS_OK) {
        std::cerr << "error: " << conv_cost_last_error() << '\n';
        std::exit(1);
    }
}

uint32_t tensor(ConvCostGraph *graph, uint32_t role, ConvCostShape shape) {
    ConvCostTensor tensor = {role, CONV_COST_INT8, shape, 0, 0};
    uint32_t id;
    require(conv_cost_graph_tensor(graph, &tensor, &id));
    return id;
}

ConvCostStatus node(ConvCostGraph *graph, const char *name, const char *op,
                    std::vector<uint32_t> inputs, std::vector<uint32_t> settings, uint32_t *output) {
    ConvCostNode node = {name,   op,     inputs.data(),   inputs.size(), settings.data(),
                         settings.size(), {1, 1}, {1, 1}, CONV_COST_PADDED};
    return conv_cost_graph_node(graph, &node, output);
}

}  // namespace

int main() {
    ConvCostGraph *graph;
    require(conv_cost_graph(&graph));
    uint32_t image = tensor(graph, CONV_COST_INPUT, {4, {1, 48, 48, 8}}), wide, narrow, mean;
    uint32_t first = tensor(graph, CONV_COST_CONSTANT, {4, {64, 3, 3, 8}});
    uint32_t second = tensor(graph, CONV_COST_CONSTANT, {4, {8, 3, 3, 64}});
    require(node(graph, "expand", "CONV_2D", {image, first}, {}, &wide));
    require(node(graph, "project", "CONV_2D", {wide, second}, {}, &narrow));
    require(node(graph, "pool", "MEAN", {narrow}, {1, 2}, &mean));
    if (node(graph, "mistake", "ADD", {wide, narrow}, {}, &mean) != CONV_COST_STATUS_OK)
        std::cout << conv_cost_last_error() << '\n';

    ConvCostModel *npu;
    require(conv_cost_target("ethos-u55-128", &npu));
    ConvCostGraphEstimate all;
    ConvCostNodeEstimate nodes[3];
    require(conv_cost_estimate_graph(npu, graph, &all, nodes, 3));
    for (const ConvCostNodeEstimate &each : nodes)
        std::cout << each.name << ": " << each.shape.sizes[each.shape.rank - 1] << " channels, "
                  << each.cycles << " cycles\n";
    std::cout << "roomy: " << all.cycles << " cycles, " << all.sram_bytes << " bytes\n";

    require(conv_cost_set_arena(npu, 100000, CONV_COST_PERFORMANCE));
    require(conv_cost_estimate_graph(npu, graph, &all, nullptr, 0));
    std::cout << "tight: " << all.cycles << " cycles, " << all.sram_bytes << " bytes\n";

    conv_cost_free(npu);
    conv_cost_graph_free(graph);
}
