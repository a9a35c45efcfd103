use lineal_readers::mask;

/// Each holds the secret `hunter2`, perhaps with more around it, and what it must become.
const SECRETS: &[(&str, &str, &str)] = &[
    (
        "a.conmgr",
        r#"<c s="Data Source=.;User ID=etl;Password=hunter2;Initial Catalog=DW"/>"#,
        r#"<c s="Data Source=.;User ID=etl;Password=***;Initial Catalog=DW"/>"#,
    ),
    ("a.conmgr", r#"<c s="Server=a;Pwd=it's&amp;hunter2" t="b"/>"#, r#"<c s="Server=a;Pwd=***" t="b"/>"#),
    (
        "a.conmgr",
        r#"<c s="Server=a;Password=&quot;x;hunter2&quot;;Database=b"/>"#,
        r#"<c s="Server=a;Password=&quot;***&quot;;Database=b"/>"#,
    ),
    ("a.sql", "DECLARE `crm_pwd` varchar(9) DEFAULT 'hunter2';", "DECLARE `crm_pwd` varchar(9) DEFAULT '***';"),
    ("a.sql", "pwd CONSTANT varchar2(9 char) := 'hunter2';", "pwd CONSTANT varchar2(9 char) := '***';"),
    ("a.sql", "dblink('host=a port=5432 password=hunter2', q)", "dblink('host=a port=5432 password=***', q)"),
    ("a.rds", "<s>Password=hunter2;Server=a</s>", "<s>Password=***;Server=a</s>"),
    ("a.rds", "<s>Password = hunter2; Server = a</s>", "<s>Password = ***; Server = a</s>"),
    ("a.rds", "<s>Server=a;\n  Password=hunter2\n</s>", "<s>Server=a;\n  Password=***\n</s>"),
    ("a.rds", "<s>Dsn=a;pwd={x;hunter2}</s>", "<s>Dsn=a;pwd={***}</s>"),
    ("a.ds", "<Password>hunter2</Password>", "<Password>***</Password>"),
    (
        "a.bim",
        r#"{"c": "Server=a;Password=hunter2", "password": "hunter2"}"#,
        r#"{"c": "Server=a;Password=***", "password": "***"}"#,
    ),
    ("a.twb", "<connection password='hunter2' server='a'/>", "<connection password='***' server='a'/>"),
    (
        "a.tmdl",
        r#"Web.Contents("https://u:hunter2@h/x?a=1&sig=hunter2", [ApiKey = "hunter2"])"#,
        r#"Web.Contents("https://u:***@h/x?a=1&sig=***", [ApiKey = "***"])"#,
    ),
    (
        "a.dtsx",
        r#"<DTS:Password DTS:Name="Password" Sensitive="1">hunter2</DTS:Password>"#,
        r#"<DTS:Password DTS:Name="Password" Sensitive="1">***</DTS:Password>"#,
    ),
    (
        "a.dtsx",
        "<DTS:Variable DTS:ObjectName=\"FtpPassword\">\n<DTS:VariableValue DTS:DataType=\"8\">hunter2</DTS:VariableValue>",
        "<DTS:Variable DTS:ObjectName=\"FtpPassword\">\n<DTS:VariableValue DTS:DataType=\"8\">***</DTS:VariableValue>",
    ),
    (
        "a.params",
        r#"<SSIS:Property SSIS:Name="Sensitive">1</SSIS:Property> <SSIS:Property SSIS:Name="Value">hunter2</SSIS:Property>"#,
        r#"<SSIS:Property SSIS:Name="Sensitive">1</SSIS:Property> <SSIS:Property SSIS:Name="Value">***</SSIS:Property>"#,
    ),
    (
        "a.dtsConfig",
        r#"<Configuration Path="\Package.Connections[a].Properties[Password]"><ConfiguredValue>hunter2</ConfiguredValue>"#,
        r#"<Configuration Path="\Package.Connections[a].Properties[Password]"><ConfiguredValue>***</ConfiguredValue>"#,
    ),
    (
        "a.sql",
        "CREATE LOGIN etl WITH PASSWORD = N'it''s hunter2', CHECK_POLICY = OFF",
        "CREATE LOGIN etl WITH PASSWORD = N'***', CHECK_POLICY = OFF",
    ),
    (
        "a.sql",
        "EXEC ('CREATE LOGIN etl WITH PASSWORD = ''hunter2''')",
        "EXEC ('CREATE LOGIN etl WITH PASSWORD = ''***''')",
    ),
    (
        "a.sql",
        "EXEC sp_addlinkedsrvlogin @rmtuser=N'etl',@rmtpassword='hunter2'",
        "EXEC sp_addlinkedsrvlogin @rmtuser=N'etl',@rmtpassword='***'",
    ),
    (
        "a.sql",
        "EXEC sp_addlinkedsrvlogin 'crm', 'false', NULL, 'etl', 'hunter2'",
        "EXEC sp_addlinkedsrvlogin 'crm', 'false', NULL, 'etl', '***'",
    ),
    ("a.sql", "DECLARE @Pwd nvarchar(20) = 'hunter2'", "DECLARE @Pwd nvarchar(20) = '***'"),
    (
        "a.sql",
        "SELECT a FROM OPENROWSET('SQLNCLI', 'Server=a;UID=b;PWD=hunter2', 'SELECT a FROM t')",
        "SELECT a FROM OPENROWSET('SQLNCLI', 'Server=a;UID=b;PWD=***', 'SELECT a FROM t')",
    ),
    (
        "a.sql",
        "SELECT a FROM OPENROWSET('SQLNCLI', 'a';'b';'hunter2', t)",
        "SELECT a FROM OPENROWSET('SQLNCLI', 'a';'b';'***', t)",
    ),
    (
        "a.sql",
        "CREATE ROLE etl LOGIN PASSWORD 'hunter2'; CREATE USER b IDENTIFIED BY hunter2;",
        "CREATE ROLE etl LOGIN PASSWORD '***'; CREATE USER b IDENTIFIED BY ***;",
    ),
    ("a.sql", ":setvar EtlPassword \"hunter2\"", ":setvar EtlPassword \"***\""),
    ("a.sql", "@command=N'sqlcmd -S a -U b -P hunter2 -i x.sql'", "@command=N'sqlcmd -S a -U b -P *** -i x.sql'"),
    (
        "a.sas",
        "libname a oracle user=b pw=hunter2 path=c; %let dbpass = hunter2;",
        "libname a oracle user=b pw=*** path=c; %let dbpass = ***;",
    ),
    ("a.sas", "connect to odbc (dsn=a password='hunter2');", "connect to odbc (dsn=a password='***');"),
];

/// Code that only speaks of passwords.
const CODE: &[(&str, &str)] = &[
    ("a.sql", "UPDATE u SET Server = s.Server, Password = s.Password FROM u JOIN s ON u.pwd=s.pwd"),
    ("a.sql", r#"UPDATE u SET password = "s"."password", secret = "other""#),
    ("a.sql", "SET @sql = 'CREATE LOGIN a WITH PASSWORD = ''' + @password + ''''"),
    ("a.sql", "SET @sql = N'ALTER LOGIN a WITH PASSWORD = ' + QUOTENAME(@new, '''') + N';'"),
    ("a.sql", "SET @c = 'Server=' + @server + ';Password=' + @password + ';'"),
    ("a.sql", "SELECT 'Password=' + Password, 'x' FROM t WHERE Password = ''"),
    ("a.sql", "UPDATE t SET Password = '', Name = 'x'"),
    ("a.sql", "UPDATE t SET host = 1; UPDATE u SET password = s.password FROM s"),
    ("a.dtsx", r#"<outputColumn name="Password" lineageId="7"/><c s="Server=a;Password=;Encrypt Password=False"/>"#),
    ("a.dtsx", "<inputColumn name=\"Password\">\n<properties/></inputColumn>"),
    (
        "a.rdl",
        "<Field Name=\"Password\">\n  <DataField>Password</DataField>\n</Field><Value>=Fields!Password.Value</Value>",
    ),
    ("a.json", r#"{"password": {"name": "password", "type": "text"}, "url": "https://h:8080/a@b"}"#),
    ("a.sas", "data a; set b; password = old_password; pass = 1; run; libname a odbc pw=&pw;"),
];

#[test]
fn secrets_are_masked() {
    let wrong: Vec<_> = SECRETS
        .iter()
        .filter(|(path, text, masked)| mask(path, text) != *masked)
        .map(|(path, text, _)| mask(path, text))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn code_is_left_alone() {
    let wrong: Vec<_> =
        CODE.iter().filter(|(path, text)| mask(path, text) != *text).map(|(path, text)| mask(path, text)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn masking_twice_changes_nothing() {
    for (path, _, masked) in SECRETS {
        assert_eq!(mask(path, masked), *masked);
    }
}

#[test]
fn any_password_leaves_no_trace() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let signs: String =
            (0..3).map(|_| random.choice("!#$%()*+,-./:=?@[]^_|~ éß".chars().collect::<Vec<_>>()).unwrap()).collect();
        let secret = format!("Qz{signs}Jx");
        for (path, text) in [
            ("a.conmgr", format!(r#"<c s="Server=a;Password={secret};Database=b"/>"#)),
            ("a.sql", format!("ALTER LOGIN a WITH PASSWORD = '{secret}'")),
            ("a.bim", format!(r#"{{"password": "{secret}"}}"#)),
        ] {
            assert_eq!(mask(path, &text), text.replace(&secret, "***"));
        }
    }
}
