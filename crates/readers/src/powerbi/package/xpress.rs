//! Xpress, the plain LZ77 of [MS-XCA], with which some backups compress each file on its own.

/// The most that a block unpacks to.
const BLOCK: usize = 4096;
/// How many bytes come before the first literal: two lengths and a word of flags.
pub const PREFIX: usize = 8;

/// Whether these bytes open a file whose first sixteen bytes are stored as they are.
pub fn opens(bytes: &[u8]) -> bool {
    matches!(bytes, [0, 0x10, _, 0..0x10, _, _, 0, 0, ..])
}

/// Unpacks blocks until there is `enough`, or until one is cut off or is no block.
pub fn unpack(mut packed: &[u8], enough: usize) -> Vec<u8> {
    let mut plain = Vec::new();
    while plain.len() < enough && block(&mut packed, &mut plain).is_some() {}
    plain
}

fn take<const BYTES: usize>(rest: &mut &[u8]) -> Option<usize> {
    super::backup::number::<BYTES>(rest).ok()
}

fn block(packed: &mut &[u8], plain: &mut Vec<u8>) -> Option<()> {
    let (length, stored) = (take::<2>(packed).filter(|length| (1..=BLOCK).contains(length))?, take::<2>(packed)?);
    let mut input = packed.split_off(..stored)?;
    if stored == length {
        plain.extend(input);
        return Some(());
    }
    let end = plain.len() + length;
    // Two long matches share one byte for their lengths.
    let (mut flags, mut flags_left, mut spare_half) = (0, 0, None);
    while plain.len() < end {
        if flags_left == 0 {
            (flags, flags_left) = (take::<4>(&mut input)?, 32);
        }
        flags_left -= 1;
        if flags >> flags_left & 1 == 0 {
            plain.push(*input.split_off_first()?);
            continue;
        }
        let token = take::<2>(&mut input)?;
        let mut length = token & 7;
        if length == 7 {
            length += match spare_half.take() {
                Some(half) => half,
                None => take::<1>(&mut input).inspect(|both| spare_half = Some(both >> 4))? & 15,
            };
        }
        if length == 7 + 15 {
            length += take::<1>(&mut input)?;
        }
        if length == 7 + 15 + 255 {
            length = take::<2>(&mut input)?;
        }
        let from = plain.len().checked_sub((token >> 3) + 1)?;
        for at in from..from + (length + 3).min(end - plain.len()) {
            plain.push(plain[at]);
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_match_repeats_what_came_before() {
        // Three literals, then a match three bytes back whose length, 297, takes all four fields.
        let packed = [44, 1, 13, 0, 0xff, 0xff, 0xff, 0x1f, b'a', b'b', b'c', 0x17, 0, 0x0f, 0xff, 0x26, 1];
        assert_eq!(unpack(&packed, usize::MAX), b"abc".repeat(100));
    }

    #[test]
    fn damaged_blocks_stay_within_their_length() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5_000 {
            let mut packed = vec![0, 1, 40, 0];
            packed.extend((0..40).map(|_| if random.bool() { random.u8(..) } else { 0 }));
            assert!(unpack(&packed, usize::MAX).len() <= 256);
        }
    }
}
