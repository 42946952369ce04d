//! Places and files. `checks/test_sensors.py` puts the files through real tools.

use itertools::Itertools;
use laocoon_core::Coded;
use laocoon_netlist::{Netlist, ReadOptions};
use laocoon_sensors::{
    BOARDS, Board, Circuit, Die, Host, LayoutKind, LoadPlan, Network, Proposal, Request, Rings, SensorError, Target,
    grid_over,
};

fn place(circuit: Circuit, grid: &str, load: Option<LoadPlan>) -> Result<Network, SensorError> {
    let die = Die::of(circuit.board);
    Network::place(circuit, &die, &grid_over(die.bounds(), grid.parse().unwrap()), load)
}

fn icebreaker() -> Circuit {
    Circuit::for_board(Board::named("icebreaker").unwrap())
}

#[test]
fn on_every_fpga_each_gate_has_a_place_of_its_own_and_the_load_moves_no_ring() {
    for board in BOARDS.iter().filter(|board| board.target != Target::Asic) {
        let circuit = Circuit { stages: 41, ..Circuit::for_board(board) };
        let network = place(circuit.clone(), "3x7", Some(LoadPlan { flip_flops: 101, position: None })).unwrap();
        assert_eq!(network.positions(), place(circuit, "3x7", None).unwrap().positions());
        let text = network.files(None).into_iter().map(|file| file.text).join("");
        let places = text.split("#(.PLACE(\"").skip(1).map(|rest| rest.split('"').next()).collect_vec();
        assert_eq!(places.iter().unique().count(), 21 * 42 + 101, "{}", board.name);
    }
}

#[test]
fn rings_fill_the_logic_tiles_and_no_others() {
    // An UP5K has 660 logic tiles, and memories in columns 6 and 19.
    let full = place(icebreaker(), "30x22", None).unwrap();
    assert!(full.positions().iter().all(|&[x, _]| x != 6.0 && x != 19.0));
    let refusal = place(icebreaker(), "30x23", None).unwrap_err();
    assert_eq!(refusal.to_string(), "there is room for only 660 of 690 rings of 5 stages");
    let load = Some(LoadPlan { flip_flops: 1, position: None });
    assert_eq!(place(icebreaker(), "30x22", load).unwrap_err().code(), "no-room-for-load");
}

#[test]
fn a_circuit_that_cannot_work_is_refused() {
    let pins = |last: &str| ["35", "6", last].map(str::to_owned).into();
    let cases = [
        (Circuit { stages: 4, ..icebreaker() }, "--stages"),
        (Circuit { counter_bits: 32, ..icebreaker() }, "--counter-bits"),
        (Circuit { gate_microseconds: 0.01, ..icebreaker() }, "--gate"),
        (Circuit { gate_microseconds: f64::NAN, ..icebreaker() }, "--gate"),
        (Circuit { baud: 0, ..icebreaker() }, "--baud"),
        (Circuit { baud: 1_400_000, ..icebreaker() }, "--baud"),
        (Circuit { pins: pins("[exit]"), ..icebreaker() }, "--pins"),
        (Circuit { pins: pins("6"), ..icebreaker() }, "--pins"),
    ];
    for (circuit, option) in cases {
        let message = place(circuit, "1x1", None).unwrap_err().to_string();
        assert!(message.contains(option), "{message}");
    }
}

#[test]
fn a_designs_names_stand_only_in_comments() {
    let text = r"module \$(odd){{rings}} (\[odd] , b, y); input \[odd] , b; output y; and g(y, \[odd] , b); endmodule";
    let host = Host::new(&Netlist::parse(text, "m.v", &ReadOptions::default()).unwrap()).unwrap();
    let files = place(icebreaker(), "1x1", None).unwrap().files(Some(&host));
    let named = files.iter().flat_map(|file| file.text.lines().map(|line| (file.name, line)));
    let named = named.filter(|(_, line)| line.contains("odd")).collect_vec();
    assert!(named[0].1.contains("\"$(odd){{rings}}\""));
    for (file, line) in named {
        assert_eq!(file, "laocoon_design.v");
        assert!(!line.split("//").next().unwrap().contains("odd"), "{line}");
    }
}

#[test]
fn rings_fitted_to_a_design_in_two_corners_show_a_smaller_trojan_than_a_grid() {
    let circuit = Circuit::for_board(Target::Asic.usual_board());
    let block = |low: f64| grid_over([[low; 2], [low + 200.0; 2]], "10x10".parse().unwrap());
    let cells = Some([block(0.0), block(800.0)].concat());
    let request = Request { rings: Rings::Count(12), cells, trojan_spread: Some(70.0), seed: 0 };
    let proposal = Proposal::new(&request, &circuit, &Die::of(circuit.board), &|_, _| {}).unwrap();
    let [grid, fitted] = &proposal.layouts[..] else { panic!("expected two layouts") };
    assert_eq!(proposal.chosen().kind, LayoutKind::Fitted);
    assert!(fitted.widest_gap < grid.widest_gap / 2.0);
    let against_golden = fitted.against_golden_percent.unwrap();
    assert!(grid.against_golden_percent.is_none_or(|size| size > 1.5 * against_golden), "{grid:?} {fitted:?}");
    assert!(fitted.against_baseline_percent.unwrap() < against_golden, "{fitted:?}");
}
