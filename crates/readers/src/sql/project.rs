//! SSDT projects, which say what database the scripts around them are of.

use lineal_model::{Diagnostic, Document, Str, fold};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;

use crate::paths::{inside, join};
use crate::xml::{Node, Xml};

pub struct Project<'a> {
    pub document: &'a Document,
    pub database: Str,
    /// SQLCMD variables and their defaults.
    pub variables: Vec<(String, String)>,
    /// Folded paths that it builds; `None` when it builds all that is under it, as an SDK-style project does.
    built: Option<FxHashSet<Str>>,
}

impl<'a> Project<'a> {
    pub fn read(document: &'a Document) -> Result<Self, Diagnostic> {
        let xml = Xml::parse(document)?;
        let root = xml.root();
        let include =
            |item: Node| Some(percent_decode_str(&item.attribute("Include")?).decode_utf8_lossy().into_owned());
        let property = |name: &str| root.all("PropertyGroup").into_iter().find_map(|group| group.value(name));
        let database = property("TargetDatabase").or_else(|| property("Name")).unwrap_or(document.stem().into());

        let default = |item: Node| Some((include(item)?, item.value("DefaultValue")?.into_owned()));
        let referenced = |item: Node| {
            let path = include(item)?;
            let stem = path.rsplit(['\\', '/']).next()?.rsplit_once('.')?.0;
            Some((item.value("DatabaseSqlCmdVariable")?.into_owned(), stem.to_owned()))
        };
        let items = root.all("ItemGroup").into_iter().flat_map(Node::children);
        // A variable that stands for another project's database means that project, whatever it is deployed as.
        let mut variables: Vec<_> = root.all("ItemGroup/SqlCmdVariable").into_iter().filter_map(default).collect();
        variables.extend(items.filter_map(referenced));
        variables.push(("DatabaseName".into(), database.to_string()));

        let is_sdk = root.attribute("Sdk").is_some() || root.find("Sdk").is_some();
        let built = root
            .all("ItemGroup/Build")
            .into_iter()
            .filter_map(include)
            .map(|path| fold(&join(document.folder(), &path)));
        Ok(Self { document, database: database.trim().into(), variables, built: (!is_sdk).then(|| built.collect()) })
    }

    pub fn holds(&self, script: &Document) -> bool {
        self.document.scan == script.scan && (inside(self.document.folder(), &script.path) || self.lists(script))
    }

    pub fn builds(&self, script: &Document) -> bool {
        self.built.is_none() || self.lists(script)
    }

    fn lists(&self, script: &Document) -> bool {
        self.built.as_ref().is_some_and(|built| built.contains(&fold(&script.path)))
    }
}
