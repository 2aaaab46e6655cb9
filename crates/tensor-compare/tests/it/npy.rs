//! NumPy's files.

use std::io::Cursor;

use proptest::prelude::*;
use tensor_compare::{DType, Error, Method, Settings, Tensor, compare, npy_header};

use super::{Held, encoded, judge};

fn file(header: &str, data: &[u8], dtype: Option<DType>) -> Result<Held, Error> {
    let bytes = [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        data,
    ];
    Tensor::from_npy(Cursor::new(bytes.concat()), dtype)
}

#[test]
fn fortran_order_and_big_endian_give_the_same_elements() {
    let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
    let columns = |last| file(header, &[0, 1, 0, 4, 0, 2, 0, 5, 0, last, 0, 6], None).unwrap();
    assert_eq!(
        columns(3).load().unwrap().into_bytes(),
        encoded(DType::Int16, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])
    );
    assert_eq!(
        judge(Method::Binary, columns(9), columns(3)).worst[0].coordinates,
        [0, 2]
    );
    assert!(
        compare(
            &mut columns(3),
            &mut columns(3).load().unwrap(),
            &Settings::default()
        )
        .is_err()
    );
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let with = |descr: &str, shape: &str| {
        format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}")
    };
    for (header, dtype, named) in [
        (with("'|V2'", "(1,)"), None, "a dtype to be named"),
        (
            with("'|V2'", "(1,)"),
            Some(DType::Float8E5M2),
            "1-byte elements",
        ),
        (with("'|O'", "(1,)"), None, "bools, integers, floats"),
        (with("[('a', '<f4')]", "(1,)"), None, "plain numbers"),
        (
            with("'<f4'", "(-1,)"),
            None,
            "descr, fortran_order and shape",
        ),
        (
            with("'<f4'", "(4294967296, 4294967296)"),
            None,
            "2^63 bytes",
        ),
        (
            with("'<f4'", "(1000000000000,)"),
            None,
            "4000000000000 bytes of float32, found fewer",
        ),
        (" ".repeat(10_001), None, "at most 10000 bytes"),
    ] {
        let error = file(&header, &[0; 2], dtype)
            .and_then(Tensor::load)
            .unwrap_err()
            .to_string();
        assert!(error.contains(named), "{error}");
    }
    for bytes in [&b""[..], b"PK\x03\x04 and so on"] {
        assert!(
            Tensor::from_npy(bytes, None)
                .unwrap_err()
                .to_string()
                .contains(".npy")
        );
    }
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn a_written_header_reads_back(dtype in prop::sample::select(DType::ALL), shape in prop::collection::vec(0..999u64, 0..6)) {
        let header = npy_header(dtype, &shape);
        prop_assert_eq!(header.len() % 64, 0);
        let tensor = Tensor::from_npy(&header[..], Some(dtype)).unwrap();
        prop_assert_eq!((tensor.dtype(), tensor.shape()), (dtype, &shape[..]));
    }
}
