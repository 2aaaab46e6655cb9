//! Real models, against what other tools read from them.

use tflite_graph::Model;

fn read(path: &str) -> Vec<u8> {
    std::fs::read(test_support::data(path)).expect("the model is there")
}

#[test]
#[ignore = "needs the data folder"]
fn operators_and_shapes_are_those_of_the_layer_table() {
    let table = test_support::data_text("conv-cost-ethos-u/real.csv");
    for name in ["kws_ref_model", "person_detect", "pretrainedResnet_quant"] {
        let bytes = read(&format!("npu-config/models/{name}.tflite"));
        let model = Model::parse(&bytes).unwrap();
        let graph = model.main();
        let rows = table.lines().filter(|row| row.starts_with(name));
        assert!(rows.clone().count() > graph.operators.len());
        for (row, operator) in rows.zip(&graph.operators) {
            let cells: Vec<_> = row.split(',').collect();
            let depth = graph.tensors[operator.outputs[0]].shape.last().unwrap();
            assert_eq!([operator.name(), &depth.to_string()], [cells[8], cells[14]]);
            if operator.name().contains("CONV") {
                assert_eq!(
                    operator.options.stride.map(|step| step.to_string()),
                    cells[17..19]
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the data folder"]
fn a_compiled_model_shows_its_command_stream() {
    let bytes = read("npu-config/compiled/kws_ref_model_vela_H128.tflite");
    let model = Model::parse(&bytes).unwrap();
    let operator = &model.main().operators[0];
    assert_eq!(operator.custom_name(), Some("ethos-u"));
    assert!(
        model.main().tensors[operator.input(0).unwrap()]
            .data
            .starts_with(b"COP1")
    );
    assert!(
        model
            .metadata()
            .iter()
            .any(|entry| entry.name == "OfflineMemoryAllocation")
    );
}
