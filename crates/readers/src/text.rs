//! Bytes to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// How many words the detector is shown. It is slow, and learns nothing from those that are plain ASCII.
const SAMPLE: usize = 2_000;

/// The text of a file in UTF-8, in UTF-16 with a byte-order mark, or in a legacy code page.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    let words = lines.flat_map(|line| line.split_inclusive(|&byte| byte <= b'"')).filter(|word| !word.is_ascii());
    words.take(SAMPLE).for_each(|word| _ = detector.feed(word, false));
    detector.feed(b" ", true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}
