use laocoon_traces::{Stimuli, TraceSource};
use ndarray::{Array2, array};

use crate::instruments::trs;
use crate::support::*;

fn bytes(shape: &str, data: &[u8]) -> Vec<u8> {
    npy("|u1", "False", shape, data)
}

#[test]
fn archives_give_the_plaintexts_beside_their_traces() {
    let expected = Stimuli { plaintexts: Some(Array2::zeros((3, 16))), keys: None };
    assert_eq!(open(&sample("set.ets")).stimuli().unwrap(), expected);
    assert_eq!(open(&sample("deflated.npz")).stimuli().unwrap(), expected);
    assert_eq!(open_with(&sample("ascad.h5"), &channel("Attack_traces/traces")).unwrap().stimuli().unwrap(), expected);
    assert!(open(&sample("plain.npz")).stimuli().unwrap().is_empty());
}

#[test]
fn numpy_files_beside_the_traces_follow_them_into_captures() {
    let folder = Folder::new();
    for (chip, first) in [("a", 10), ("b", 20)] {
        folder.write(&format!("lot/{chip}_traces.npy"), bytes("(3,4)", &[0; 12]));
        folder.write(&format!("lot/{chip}_textin.npy"), bytes("(3,2)", &[first, 1, first, 2, first, 3]));
    }
    folder.write("lot/key.npy", bytes("(2,)", &[7, 8]));
    let lot = open(&folder.path("lot"));
    assert_eq!(lot.stimuli_of(2..4).unwrap().plaintexts, Some(array![[10, 3], [20, 1]]));
    let expected =
        Stimuli { plaintexts: Some(array![[20, 1], [20, 2], [20, 3]]), keys: Some(array![[7, 8], [7, 8], [7, 8]]) };
    assert_eq!(lot.captures()[1].traces.stimuli().unwrap(), expected);

    let manifest = folder.write("m.csv", "file,rows,chip\nlot/a_traces.npy,3,x\nlot/b_traces.npy,1,x\n");
    assert_eq!(open(&manifest).stimuli().unwrap().plaintexts, Some(array![[10, 3], [20, 1]]));
    folder.write("lot/b_textin.npy", bytes("(2,2)", &[0; 4]));
    assert_eq!(open(&folder.path("lot")).stimuli().unwrap().plaintexts, None);
}

#[test]
fn riscure_data_is_cut_as_its_header_says() {
    let stimuli = |tags: &str| {
        let file = trs(1, &format!("44 02 03 00 45 01 01 {tags} 5F 00 74 0A 0B 0C 7F 80"));
        open(&Folder::new().write("a.trs", file)).stimuli().unwrap()
    };
    assert_eq!(stimuli("").plaintexts, Some(array![[10, 11, 12]]));
    let expected = Stimuli { plaintexts: Some(array![[11, 12]]), keys: Some(array![[10]]) };
    assert_eq!(stimuli("6B 01 01 6E 01 02 6D 01 00 70 01 01"), expected);
    assert_eq!(stimuli("77 18 0200 0300 4B4559 01 0100 0000 0500 494E505554 01 0200 0100"), expected);
}

#[test]
fn tables_give_hexadecimal_text_or_a_column_for_each_byte() {
    let table = "plaintext,key1,key0,s0,s1,s2,s3\n0a ff,2,1,0,0,0,0\n0x0B00,4,3,1,1,1,1\n";
    let expected = Stimuli { plaintexts: Some(array![[10, 255], [11, 0]]), keys: Some(array![[1, 2], [3, 4]]) };
    assert_eq!(open(&Folder::new().write("a.csv", table)).stimuli().unwrap(), expected);
}
