//! Running a server: HTTPS, the administrator's token, metrics, logs and stopping.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Machine, Process, SHOP, Served, eventually};

const METRICS_TOKEN: &str = "a-token-for-prometheus";

#[test]
fn https_is_served_from_a_certificate_that_a_client_must_trust() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let server =
        Machine::on_shared_neo4j().with("LINEAL_TLS__CERTIFICATE", "site.pem").with("LINEAL_TLS__KEY", "key.pem");
    server.write("shop/shop.sql", SHOP);
    server.write("site.pem", &made.cert.pem().replace('\n', "\r\n"));
    server.write("key.pem", "no key");
    assert!(
        server.run(&["serve", "--listen", "127.0.0.1:0"]).error().contains("must be a PEM certificate and its key")
    );
    server.write("key.pem", &made.signing_key.serialize_pem());
    let served = server.serve(&["shop"]);
    assert!(served.url.starts_with("https://"), "{}", served.url);
    assert!(server.run(&["search", "revenue"]).text().contains("dbo.Revenue"));

    let laptop = Machine::new().with("LINEAL_SERVER", &served.url).with("LINEAL_TOKEN", &served.token);
    let laptop = laptop.with("LINEAL_PROJECT", server.project());
    assert!(laptop.run(&["search", "revenue"]).error().contains("LINEAL_TLS__CA_FILE"));
    let laptop = laptop.with("LINEAL_TLS__CA_FILE", server.path("site.pem").to_str().unwrap());
    assert!(laptop.run(&["search", "revenue"]).text().contains("dbo.Revenue"));
}

#[test]
fn a_provider_that_is_half_set_up_is_refused_at_the_start() {
    let refusal = |machine: &Machine| machine.run(&["serve", "--listen", "127.0.0.1:0"]).error();
    let machine = Machine::new().with("LINEAL_OIDC__ISSUER", "http://login.example");
    assert!(refusal(&machine).contains("oidc.client_id"));
    let machine = machine.with("LINEAL_OIDC__CLIENT_ID", "lineal");
    assert!(refusal(&machine).contains("https://"));
    assert!(refusal(&machine.with("LINEAL_OIDC__ISSUER", "https://login.example")).contains("gateway.public_url"));
}

#[test]
fn a_lost_administrator_token_is_replaced_while_the_server_runs() {
    let machine = Machine::on_shared_neo4j();
    let served = machine.serve(&[]);
    let status = |token: &str| served.http("POST /graphql", Some(token), r#"{"query": "{ users { name } }"}"#).0;
    let second = machine.run(&["token", "recover"]).text();
    assert_eq!([status(&served.token), status(second.trim())], [401, 200]);
    fs::remove_file(machine.path("data/admin.token")).unwrap();
    let third = machine.run(&["token", "recover"]).text();
    assert_eq!([status(second.trim()), status(third.trim())], [401, 200]);
    assert!(machine.run(&["token", "recover", "--server", &served.url]).error().contains("on the server itself"));
}

#[test]
fn metrics_take_their_token_and_every_log_line_is_json() {
    let machine =
        Machine::on_shared_neo4j().with("LINEAL_METRICS__TOKEN", METRICS_TOKEN).with("LINEAL_LOG__FORMAT", "json");
    machine.write("shop/shop.sql", SHOP);
    let served = machine.serve(&["shop"]);
    assert_eq!(served.http("GET /metrics", None, "").0, 401);
    assert_eq!(served.http("POST /graphql", Some(METRICS_TOKEN), "").0, 401);
    assert_eq!(served.http("GET /private-name?code=hidden", Some(&served.token), "").0, 404);
    served.http("POST /graphql", Some(&served.token), &json!({"query": "{ nothing }"}).to_string());

    let metrics = served.http("GET /metrics", Some(METRICS_TOKEN), "").1;
    for line in [
        r#"lineal_http_requests_total{route="other",status="404"} 1"#,
        r#"lineal_http_requests_total{route="/graphql",status="401"} 1"#,
        r#"lineal_graphql_errors_total{code="BAD_REQUEST"} 1"#,
        r#"lineal_worker_runs_total{action="scan",outcome="succeeded"} 1"#,
        r#"lineal_scans{state="fresh"} 1"#,
        "lineal_neo4j_up 1",
    ] {
        assert!(metrics.lines().any(|own| own == line), "{line} is not in\n{metrics}");
    }
    let log = fs::read_to_string(machine.path("serve.log")).unwrap();
    for private in ["private-name", "hidden", served.token.as_str()] {
        assert!(!log.contains(private) && !metrics.contains(private), "{private}");
    }
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let missed = lines.iter().find(|line| line["status"] == 404).unwrap();
    assert_eq!(missed["span"]["user"], "admin");
    assert_eq!(missed["span"]["request_id"].as_str().unwrap().len(), 16);
}

#[test]
fn a_worker_serves_metrics_and_nothing_else() {
    let machine = Machine::on_shared_neo4j().with("LINEAL_METRICS__TOKEN", METRICS_TOKEN);
    let machine = machine.with("LINEAL_METRICS__LISTEN", "127.0.0.1:0");
    let log = machine.path("worker.log");
    let process = Process(machine.command(&["worker"]).stderr(fs::File::create(&log).unwrap()).spawn().unwrap());
    let address = || Some(fs::read_to_string(&log).ok()?.split_once("are at ")?.1.split_once("/metrics")?.0.to_owned());
    eventually(|| address().is_some());
    let worker = Served { url: address().unwrap(), token: String::new(), process };
    assert!(
        worker.http("GET /metrics", Some(METRICS_TOKEN), "").1.contains("lineal_worker_run_duration_seconds_count 0")
    );
    let status = |request| worker.http(request, None, "").0;
    assert_eq!([status("GET /metrics"), status("GET /health"), status("POST /graphql")], [401, 200, 404]);
}

/// The request is held open by leaving its body unsent until the server has begun to stop.
#[cfg(unix)]
#[test]
fn a_request_in_flight_is_answered_before_the_server_stops() {
    use std::io::{BufRead, BufReader, Read, Write};

    for signal in ["TERM", "INT"] {
        let machine = Machine::on_shared_neo4j();
        let mut served = machine.serve(&[]);
        let body = r#"{"query": "{ me { name } }"}"#;
        let mut stream = BufReader::new(std::net::TcpStream::connect(&served.url["http://".len()..]).unwrap());
        let head = format!(
            "POST /graphql HTTP/1.1\r\nHost: lineal\r\nAuthorization: Bearer {}\r\nX-Request-Id: from-proxy\r\n\
             Expect: 100-continue\r\nContent-Length: {}\r\n\r\n",
            served.token,
            body.len()
        );
        stream.get_mut().write_all(head.as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_line(&mut answer).unwrap();
        assert!(answer.contains("100 Continue"), "{answer}");

        let stopping = std::thread::spawn(move || served.process.signal(signal));
        eventually(|| fs::read_to_string(machine.path("serve.log")).unwrap().contains("Stopping"));
        stream.get_mut().write_all(body.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.contains("x-request-id: from-proxy") && answer.contains(r#""name":"admin""#), "{answer}");
        assert_eq!(stopping.join().unwrap(), Some(0));
    }
}

/// Only the server that took an upload has its documents, so no other could finish the run.
#[cfg(unix)]
#[test]
fn an_upload_that_was_accepted_is_finished_before_the_server_stops() {
    let machine = Machine::on_shared_neo4j().with("LINEAL_GATEWAY__SHUTDOWN_SECONDS", "300");
    let mut served = machine.serve(&[]);
    let upload = json!({"project": machine.project(), "scan": "ci", "documents": [{"path": "shop.sql", "text": SHOP}]});
    assert_eq!(served.http("POST /api/v1/uploads", Some(&served.token), &upload.to_string()).0, 200);
    assert_eq!(served.process.signal("TERM"), Some(0));
    assert_eq!(machine.run(&["runs", "--format", "json"]).json()[0]["status"], "SUCCEEDED");
}
