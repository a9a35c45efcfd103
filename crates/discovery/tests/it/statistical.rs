//! The files of SAS, SPSS and JMP, written here byte by byte.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use lineal_discovery::{Error, Settings};

use crate::{csv, json, read};

fn padded(bytes: impl AsRef<[u8]>, width: usize, pad: u8) -> Vec<u8> {
    bytes.as_ref().iter().copied().chain(std::iter::repeat(pad)).take(width).collect()
}

#[track_caller]
fn assert_reads_as(file: &[u8], expected: &str) {
    assert_eq!(json(&read("data", file, &Settings::default()).unwrap()), json(&csv(expected)));
}

/// Two rows of a number, a date, a short text and a very long one, in Windows-1251.
fn sav(compression: i32, is_big_endian: bool) -> Vec<u8> {
    let ints = |ints: &[i32]| -> Vec<u8> {
        ints.iter().flat_map(|it| if is_big_endian { it.to_be_bytes() } else { it.to_le_bytes() }).collect()
    };
    let float = |it: f64| if is_big_endian { it.to_be_bytes() } else { it.to_le_bytes() }.to_vec();
    let variable = |name: &str, width: i32, format: i32, missing: i32| {
        let record = |width, missing| [ints(&[2, width, 0, missing, format << 16, 0]), padded(name, 8, b' ')].concat();
        [record(width, missing), record(-1, 0).repeat((width.max(1) as usize - 1) / 8)].concat()
    };
    let extension = |kind, text: &str| [ints(&[7, kind, 1, text.len() as i32]), text.into()].concat();
    let mut file = [
        [padded("$FL2", 64, b' '), ints(&[2, -1, compression, 0, 3]), float(100.0), vec![b' '; 84]].concat(),
        [variable("N", 0, 5, -3), float(90.0), float(99.0), float(-1.0)].concat(),
        variable("DAY", 0, 39, 0),
        [variable("WORD", 3, 1, 1), padded("?", 8, b' ')].concat(),
        [variable("NOTE", 255, 1, 0), variable("NOTE0", 48, 1, 0)].concat(),
        [ints(&[3, 1]), float(1.0), padded("\x03one", 8, b' '), ints(&[4, 1, 1])].concat(),
        extension(13, "N=n\tDAY=day\tWORD=word\tNOTE=note"),
        extension(14, "NOTE=00300\0\t"),
        extension(20, "windows-1251"),
        ints(&[999, 0]),
    ]
    .concat();

    let row = |n, day, word: &[u8], note: &str| {
        [float(n), float(day), padded(word, 8, b' '), padded(note, 304, b' ')].concat()
    };
    let note = format!("{} {}", "a".repeat(255), "b".repeat(45));
    let rows =
        [row(5.0, 13_930_704_000.0, b"\xe4\xe0", &note), row(95.0, f64::MIN, b"?", "c"), row(-1.0, f64::MIN, b"x", "")];
    let mut data = rows.concat();
    if compression > 0 {
        let known = [(float(5.0), 105), (vec![b' '; 8], 254), (float(f64::MIN), 255)];
        let code = |unit: &[u8]| known.iter().find(|it| it.0 == unit).map_or(253, |it| it.1);
        let block = |units: &[u8]| {
            let stored = units.chunks(8).filter(|unit| code(unit) == 253).flatten().copied().collect();
            [padded(units.chunks(8).map(code).collect::<Vec<u8>>(), 8, 0), stored].concat()
        };
        data = data.chunks(64).flat_map(block).collect();
    }
    if compression == 2 {
        let packed = |block: &[u8]| {
            let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
            zlib.write_all(block).unwrap();
            zlib.finish().unwrap()
        };
        data = data.chunks(100).flat_map(packed).collect();
        for offset in [file.len(), file.len() + 24 + data.len(), 0] {
            file.extend(ints(&if is_big_endian { [0, offset as i32] } else { [offset as i32, 0] }));
        }
    }
    [file, data].concat()
}

#[test]
fn spss_files_read_alike_in_every_compression_and_byte_order() {
    let expected = format!("n,day,word,note\n5,2024-03-25,да,{}{}\n,,,c\n,,x,", "a".repeat(255), "b".repeat(45));
    let expected = read("a.csv", format!("\u{feff}{expected}"), &Settings::default()).unwrap();
    for (compression, is_big_endian) in (0..3).flat_map(|it| [(it, false), (it, true)]) {
        assert_eq!(
            json(&read("a.sav", sav(compression, is_big_endian), &Settings::default()).unwrap()),
            json(&expected)
        );
    }
    let whole = sav(0, false);
    let cut = read("a.sav", &whole[..whole.len() - 328], &Settings::default()).unwrap_err();
    assert!(cut.to_string().contains("2 of its 3 rows"), "{cut}");
}

/// Two rows, with a column of every kind.
fn jmp(is_compressed: bool) -> Vec<u8> {
    let long = |number: usize| (number as u64).to_le_bytes().to_vec();
    let floats = |numbers: [f64; 2]| numbers.into_iter().flat_map(f64::to_le_bytes).collect::<Vec<u8>>();
    let listed = [long(31), vec![0; 17], b"\x01\x01\x01\x01\x01z".to_vec()].concat();
    let columns = [
        ("n", [1, 0, 12, 0x63, 0x63, 8], floats([1.5, f64::NAN])),
        ("day", [1, 0, 12, 0x7F, 0x7F, 8], floats([3_794_169_660.0, f64::NAN])),
        ("span", [1, 0, 12, 0x85, 0x85, 8], floats([196.0, 0.0])),
        ("small", [1, 0, 4, 0x63, 0x63, 1], vec![0xFE, 0x81]),
        ("fixed", [2, 2, 0, 0, 3, 0], b"ab\0c\0\0".to_vec()),
        ("text", [2, 2, 0, 0, 0, 0], [long(12), b"\x01\x03\0\0\0\x02\x03\xc3\xa4xyz".to_vec()].concat()),
        ("listed", [2, 2, 0, 0, 0, 0], listed),
    ];
    let count = (columns.len() as u32).to_le_bytes().to_vec();
    let mut file =
        [padded([0xFF, 0xFF], 20, 0), long(2), padded(&count, 24, 0), vec![7, 0, 8, 0, 0, 0], count].concat();
    let (first, mut rest) = (file.len() + 8 * columns.len(), Vec::new());
    for (name, mut kind, mut values) in columns {
        if is_compressed {
            kind[0] = 11 - kind[0];
            let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
            gzip.write_all(&values).unwrap();
            let packed = gzip.finish().unwrap();
            values =
                [b"\x02\x01\0\0\xef\xbe\xfe\xca".to_vec(), long(packed.len()), long(values.len()), packed].concat();
        }
        file.extend(long(first + rest.len()));
        rest.extend(
            [vec![name.len() as u8, 0], name.into(), padded(kind, 26 + usize::from(kind[1] == 0), 0), values].concat(),
        );
    }
    [file, rest].concat()
}

#[test]
fn jmp_columns_of_every_kind_are_read() {
    for is_compressed in [false, true] {
        assert_reads_as(
            &jmp(is_compressed),
            "n,day,span,small,fixed,text,listed\n1.5,2024-03-25,196,-2,ab,ä,z\n,,0,,c,xyz,z",
        );
    }
}

#[test]
fn damage_never_makes_our_readers_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    for whole in [sav(0, false), sav(1, true), sav(2, false), jmp(false), jmp(true)] {
        for _ in 0..100 {
            let mut file = whole.clone();
            for _ in 0..random.usize(1..4) {
                file[random.usize(4..whole.len())] = random.choice([0, 1, 2, 8, 0x7F, 0xFF]).unwrap();
            }
            file.truncate(random.usize(4..whole.len() * 4));
            match read("data", &file, &Settings::default()) {
                Ok(it) => assert!(it.columns.iter().all(|c| c.count + c.nulls + c.invalid == it.rows)),
                Err(error) => assert!(matches!(error, Error::Damaged { .. }), "{error}: {file:?}"),
            }
        }
    }
}

#[cfg(feature = "sas7bdat")]
#[test]
fn sas_numbers_dates_and_texts_are_understood() {
    /// Zeros, with some runs of bytes at their offsets.
    fn laid_out(length: usize, parts: &[(usize, &[u8])]) -> Vec<u8> {
        let mut bytes = vec![0; length];
        parts.iter().for_each(|&(at, part)| bytes[at..at + part.len()].copy_from_slice(part));
        bytes
    }
    let magic =
        b"\xc2\xea\x81\x60\xb3\x14\x11\xcf\xbd\x92\x08\x00\x09\xc7\x31\x8c\x18\x1f\x10\x11\x22\0\0\x22\0\x01\0\x31";
    // A header of 1,024 bytes, and two pages of 2,048.
    let sizes = b"\0\x04\0\0\0\x08\0\0\x02";
    let header = laid_out(1024, &[(12, magic), (70, &[20]), (84, b"SAS FILE"), (196, sizes), (216, b"9.0401M0")]);
    let format = |place: &[u8]| laid_out(52, &[(0, b"\xfe\xfb\xff\xff"), (34, place)]);
    let subheaders = [
        laid_out(480, &[(0, &[0xF7; 4]), (20, &[24]), (24, &[2]), (36, &[3])]),
        laid_out(12, &[(0, &[0xF6; 4]), (4, &[3])]),
        laid_out(64, &[(0, b"\xfd\xff\xff\xff\x34"), (36, b"n   day wordDATE")]),
        laid_out(44, &[(0, b"\xff\xff\xff\xff\x20"), (14, &[32, 0, 1]), (22, &[36, 0, 3]), (30, &[40, 0, 4])]),
        laid_out(
            56,
            &[
                (0, b"\xfc\xff\xff\xff\x2c"),
                (12, &[0, 0, 0, 0, 8, 0, 0, 0, 0, 0, 1]),
                (24, &[8, 0, 0, 0, 8, 0, 0, 0, 0, 0, 1]),
                (36, &[16, 0, 0, 0, 8, 0, 0, 0, 0, 0, 2]),
            ],
        ),
        format(&[]),
        format(&[0, 0, 44, 0, 4]),
        format(&[]),
    ];
    let (mut described, mut start) = (laid_out(2048, &[(18, &[8, 0, 8])]), 2048);
    for (index, subheader) in subheaders.iter().enumerate() {
        start -= subheader.len();
        described[start..][..subheader.len()].copy_from_slice(subheader);
        let pointer = [start as u32, subheader.len() as u32].map(u32::to_le_bytes).concat();
        described[24 + 12 * index..][..8].copy_from_slice(&pointer);
    }
    let missing = *b"\0\0\0\0\0\xfe\xff\xff";
    let rows = [1.5_f64.to_le_bytes(), 23_460_f64.to_le_bytes(), *b"K\xc3\xb6ln   ", missing, missing, *b"x       "];
    let data = laid_out(2048, &[(16, &[0, 1, 2]), (24, &rows.concat())]);
    assert_reads_as(&[header, described, data].concat(), "n,day,word\n1.5,2024-03-25,Köln\n,,x");
}
