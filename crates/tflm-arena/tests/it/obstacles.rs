//! What no arena helps with.

mod with_data {
    use test_support::data;

    #[test]
    #[ignore = "needs the data folder"]
    fn an_operator_without_a_kernel_is_an_obstacle_only_on_the_cpu() {
        let bytes = std::fs::read(data("zoo/composed/gelu16.tflite")).unwrap();
        let model = tflite_graph::Model::parse(&bytes).unwrap();
        let found = [true, false].map(|on_cpu| tflm_arena::obstacles(&model, &[on_cpu]));
        assert_eq!(
            found,
            [vec![tflm_arena::Obstacle::NoKernel("GELU")], vec![]]
        );
    }
}
