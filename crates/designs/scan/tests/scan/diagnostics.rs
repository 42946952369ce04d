use laocoon_core::Coded;
use laocoon_netlist::{Netlist, ReadOptions};
use laocoon_scan::{Bound, Scan, Settings, scan};
use serde_json::json;

use crate::support::{HOST, against, infected, read};

#[test]
fn reasons_warnings_and_summaries_have_codes_beside_their_words_and_read_back() {
    let result = infected("and t1(t, k[0], k[1], k[2], k[3], k[4]); or t2(u, t, loose); xor p(y, v, u);");
    let stored = serde_json::to_value(&result).unwrap();
    assert_eq!(stored["reason"], "against the golden netlist, 3 gates added, 1 output rewired");
    assert_eq!(stored["reason_details"]["code"], "differs-from-golden");
    assert_eq!(stored["reason_details"]["added"], 3);
    assert_eq!(stored["warnings"], json!(["wiring problems, which `inspect` lists: undriven net (1)"]));
    let problems = json!([{"kind": "undriven", "count": 1}]);
    assert_eq!(stored["warning_details"], json!([{"code": "wiring-problems", "problems": problems}]));
    let proof = &stored["findings"][0]["proof"];
    assert_eq!(proof["summary_details"]["code"], "output-changed");
    assert!(proof["summary"].as_str().unwrap().starts_with("from reset, with no use of scan, the trigger comes on"));

    let read_back: Scan = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(serde_json::to_value(read_back).unwrap(), stored);
}

#[test]
fn the_model_overrules_a_golden_netlist_that_settles_nothing_and_both_reasons_are_kept() {
    let design = read(&format!("{} wire t = k == 32'hc0ffee11; xor p(y, v, t);", HOST.replace("h4(y", "h4(v")));
    let other = "module n(input i, output o); not g(o, i); endmodule";
    let unrelated = Netlist::parse(other, "n.v", &ReadOptions::default()).unwrap();
    let stored = serde_json::to_value(against(&design, &unrelated)).unwrap();
    assert_eq!(stored["reason_details"]["code"], "suspect-logic");
    assert_eq!(stored["reason_details"]["golden"]["code"], "golden-unrelated");
    assert!(stored["reason"].as_str().unwrap().contains("; the golden netlist settles nothing, as it shares too few"));
}

#[test]
fn an_error_has_a_code() {
    let settings = Settings { prove: Some(Bound { depth: 0, effort: 1.0 }), ..Settings::default() };
    assert_eq!(scan(&read(HOST), &settings).unwrap_err().code(), "empty-bound");
}
