//! Boards, and setups that are varied without their files.

use npu_config::{Optimise, Options, Profile, Setup};

#[test]
fn a_varied_setup_equals_one_that_is_read_anew() {
    for mode in [
        "Sram_Only",
        "Shared_Sram",
        "Dedicated_Sram",
        "Dedicated_Sram_512KB",
    ] {
        let mut options = Options::default();
        options.accelerator = Some("ethos-u65-256".into());
        options.memory_mode = Some(mode.into());
        let varied = Setup::new(Profile::Vela, &options).unwrap();
        let varied = varied
            .with_arena_cache_size(70_000)
            .with_optimise(Optimise::Size);

        (options.arena_cache_size, options.optimise) = (Some(70_000), Some(Optimise::Size));
        let anew = Setup::new(Profile::Vela, &options).unwrap();
        assert_eq!(varied.vela_arguments(), anew.vela_arguments());
        assert_eq!(varied.resolution(), anew.resolution(), "{mode}");
    }
}

mod with_data {
    use npu_config::{Board, ConfigFile, Profile, Setup};
    use test_support::data_text;

    #[test]
    #[ignore = "needs the data folder"]
    fn each_board_compiles_with_the_figures_of_its_makers_file() {
        let files = [
            (Board::AlifHe, "alif-ensemble", "Shared_Sram"),
            (Board::AlifHp, "alif-ensemble", "Shared_Sram"),
            (Board::AlifU85, "alif-ensemble", "Shared_Sram"),
            (Board::HimaxWe2, "himax-we2", "My_Mem_Mode_Parent"),
            (Board::InfineonPse84, "infineon-pse84", "Sram_Only"),
            (Board::NuvotonM55M1, "nuvoton-m55m1", "Shared_Sram"),
            (Board::NxpImx93, "nxp-imx-lf-6.6.3", "Dedicated_Sram"),
            (Board::RenesasRa8p1, "renesas-ra8p1", "Shared_Sram"),
            (Board::RenesasRzg3e, "renesas-rzg3e", "Dedicated_Sram"),
        ];
        assert_eq!(files.map(|it| it.0), Board::ALL);
        for (board, file, mode) in files {
            let (catalog, mut options) = (board.catalog(), board.options());
            options.system_config = Some(catalog.system_configs()[0].name.clone());
            let setups = catalog.memory_modes().iter().map(|mode| {
                options.memory_mode = Some(mode.name.clone());
                Setup::new(Profile::Vela, &options).unwrap()
            });
            let ours = Vec::from_iter(setups);

            let text = data_text(&format!("npu-config/ini/{file}.ini"));
            options.config = vec![ConfigFile::new("real.ini", text)];
            options.memory_mode = Some(mode.into());
            let real = Setup::new(Profile::Vela, &options).unwrap();
            let ours = ours.iter().find(|it| it.layout() == real.layout()).unwrap();
            assert_eq!(ours.system_config(), real.system_config(), "{board}");
            assert_eq!(ours.core().areas, real.core().areas, "{board}");
            if real.layout() == npu_config::Layout::Dedicated {
                let size = |it: &Setup| it.memory_mode().arena_cache_size;
                assert_eq!(size(ours), size(&real), "{board}");
            }
        }
    }
}
