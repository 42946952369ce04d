use laocoon_netlist::{Netlist, ReadOptions};
use laocoon_scan::{Bound, Scan, Settings, scan};

pub const PORTS: &str = "input clk, rst_n, input [31:0] k, input a, b, c, output y, z";
/// A register `q` on `z`, and a gate on `y`.
pub const HOST: &str =
    "xor h1(d, a, q); dff h2(.CK(clk), .D(d), .RN(rst_n), .SN(1'b1), .Q(q)); buf h3(z, q); nand h4(y, b, c);";

pub fn read(body: &str) -> Netlist {
    Netlist::parse(&format!("module m({PORTS});\n{body}\nendmodule"), "m.v", &ReadOptions::default()).unwrap()
}

pub fn against(design: &Netlist, golden: &Netlist) -> Scan {
    scan(design, &Settings { golden: Some(golden), prove: Some(Bound::default()), ..Settings::default() }).unwrap()
}

/// [`HOST`] with `trojan` between the net `v` and the output `y`.
pub fn infected(trojan: &str) -> Scan {
    against(&read(&format!("{}\n{trojan}", HOST.replace("h4(y", "h4(v"))), &read(HOST))
}

pub fn register(name: &str, next: &str) -> String {
    format!("wire {name}_d = {next}; dff {name}_reg(.CK(clk), .D({name}_d), .RN(rst_n), .SN(1'b1), .Q({name}));\n")
}

/// Counts `event` in the bits `c0`, `c1` and so on; `t` is on while they are all 1.
pub fn counter(bits: usize, event: &str) -> String {
    let lower = |bit: usize| (0..bit).map(|lower| format!(" & c{lower}")).collect::<String>();
    let registers: String =
        (0..bits).map(|bit| register(&format!("c{bit}"), &format!("c{bit} ^ (e{})", lower(bit)))).collect();
    format!("wire e = {event};\n{registers}wire t = 1'b1{};", lower(bits))
}
