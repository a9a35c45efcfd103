//! How much a type can hold.

/// What a type's name says of its capacity. Readers spell types as SQL does, such as `nvarchar(50)`,
/// `decimal(18,2)` and `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    /// At most this many characters.
    Text(u32),
    /// At most this many bytes.
    Binary(u32),
    /// An exact number, by its digits before and after the point.
    Number { whole: u32, scale: u32 },
}

/// The length of `varchar(max)` and its kin.
const UNBOUNDED: u32 = u32::MAX;

impl DataType {
    /// `None` when the name does not bound the values, or is not known.
    pub fn parse(spelling: &str) -> Option<DataType> {
        let spelling = spelling.to_ascii_lowercase().replace(['[', ']'], "");
        let (name, arguments) = spelling.split_once('(').unwrap_or((&spelling, ""));
        let mut arguments = arguments.split([',', ')']).map(|argument| match argument.split_whitespace().next()? {
            "max" => Some(UNBOUNDED),
            digits => digits.parse().ok(),
        });
        let (first, second) = (arguments.next().flatten(), arguments.next().flatten());
        let number = |whole, scale| Some(DataType::Number { whole, scale });
        match name.trim() {
            "char" | "nchar" | "varchar" | "nvarchar" | "varchar2" | "nvarchar2" | "character"
            | "character varying" | "string" => first.map(DataType::Text),
            "text" | "ntext" | "clob" => Some(DataType::Text(UNBOUNDED)),
            "sysname" => Some(DataType::Text(128)),
            "binary" | "varbinary" | "raw" => first.map(DataType::Binary),
            "image" | "blob" | "bytea" => Some(DataType::Binary(UNBOUNDED)),
            "decimal" | "dec" | "numeric" | "number" => {
                let scale = second.unwrap_or(0);
                number(first?.saturating_sub(scale), scale)
            }
            "tinyint" => number(3, 0),
            "smallint" | "int2" => number(5, 0),
            "int" | "integer" | "int4" => number(10, 0),
            "bigint" | "int8" => number(19, 0),
            "smallmoney" => number(6, 4),
            "money" => number(15, 4),
            _ => None,
        }
    }

    /// Whether some value of this type does not fit in `target`. Types of different families are not compared.
    pub fn overflows(self, target: DataType) -> bool {
        match (self, target) {
            (DataType::Text(own), DataType::Text(room)) | (DataType::Binary(own), DataType::Binary(room)) => own > room,
            (DataType::Number { whole, scale }, DataType::Number { whole: whole_room, scale: scale_room }) => {
                whole > whole_room || scale > scale_room
            }
            _ => false,
        }
    }
}
