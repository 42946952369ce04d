use laocoon_netlist::ReadOptions;
use rand::{Rng, SeedableRng};

use crate::support::*;

#[test]
fn a_written_design_behaves_as_the_original() {
    let original = read(SAMPLER);
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
    let cycles: Vec<_> = (0..200).map(|_| format!("{:07b}", rng.random_range(0..128))).collect();
    let copy = read(&written(&original));
    let cycles = cycles.join(" ");
    assert_eq!(run(&copy, &cycles), run(&original, &cycles));
    let outline = |netlist: &laocoon_netlist::Netlist| {
        netlist.ports().iter().map(|port| (port.name.clone(), port.direction, port.range)).collect::<Vec<_>>()
    };
    assert_eq!(outline(&copy), outline(&original));
}

#[test]
fn names_that_flattening_makes_equal_stay_apart() {
    let text = r"module s(input i, output o); not g(n, i); buf h(o, n); endmodule
        module t(input a, output y, z, \wire ); s u(a, y); buf \u/g (\u/n , a), k(z, \u/n ); assign \wire = a; endmodule";
    let copy = read(&written(&read(text)));
    assert_eq!(
        (truth_table(&copy).as_str(), gate_paths(&copy)),
        ("100011", ["u/g", "k", "u/g_1", "u/h"].map(String::from).to_vec())
    );
}

#[test]
fn boxes_keep_their_buses_and_positions() {
    let text = "module t(input [1:0] a, output y); RAM r(.A(a), .Q(n)); ODD o(n, , y); endmodule";
    let text = written(&read_with(text, &ReadOptions { opaque: true, ..ReadOptions::default() }));
    assert!(text.contains("RAM r (.A({a[1], a[0]}), .Q(n));") && text.contains("ODD o (n, , y);"), "{text}");
}
