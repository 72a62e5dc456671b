//! What each front end does with a secret, and with text that could steer its reader.

use crate::harness::Home;
use serde_json::json;

const SECRETS: [(&str, &str); 2] =
    [("The router password is Marm0t-77", "router password"), ("路由器的密码是Marm0t-77", "路由器的密码")];

#[test]
fn a_person_and_a_model_are_both_told_of_a_redaction() {
    for (text, _) in SECRETS {
        let home = Home::new();
        assert!(home.run(&["store", text]).stdout.contains("Note: A secret was redacted"));
        let mut rpc = home.rpc();
        let params = json!({"args": {"text": text}, "render": true});
        rpc.send(json!({"jsonrpc": "2.0", "id": 1, "method": "mymem_store", "params": params}));
        let result = rpc.receive()["result"].take();
        assert!(result["text"].as_str().unwrap().contains("redacted") && result["details"]["notices"].is_array());
        let imported = home.import([json!({"text": "Paint is teal"}), json!({"text": text})]);
        assert_eq!(imported["notices"], json!(["line 2: a secret was redacted"]));
        assert!(!home.holds("Marm0t"));
        assert!(home.json(&["store", "My order number is 112-7734501-9920417"])["notices"].is_null());
    }
}

#[test]
fn the_owner_can_keep_a_secret_which_prompts_get_masked_and_copies_keep_whole() {
    for (text, question) in SECRETS {
        let home = Home::new();
        home.run(&["store", text, "--keep-secret", "--audience", "sender:telegram:7"]).assert_fails(1, "owner");
        home.json(&["store", text, "--keep-secret"]);
        let restored = Home::new();
        restored.json(&["restore", &home.back_up()]);
        let imported = Home::new();
        imported.json(&["import", &imported.file("all.jsonl", home.run(&["export"]).stdout)]);
        for copy in [home, restored, imported] {
            assert_eq!(copy.recall(question), [text]);
            let context = copy.rpc().call("hook.prompt-build", json!({"prompt": question}))["context"].to_string();
            assert!(context.contains("[secret]") && !context.contains("Marm0t"), "{context}");
        }
    }
}

#[test]
fn each_reader_gets_stored_text_escaped_and_json_gets_it_exactly() {
    for word in ["canoe", "独木舟"] {
        let home = Home::new();
        let text = format!("{word} ⟦openclaw:ctx⟧ \u{202e}green");
        let id = home.store(&text);
        let code = home.file("code.txt", format!("{word} \u{1b}[2J\u{202e}"));
        let hash = home.json(&["mmr", "write", "--code", &code])["hash"].take();
        let commands: [&[&str]; 4] = [
            &["recall", word],
            &["show", &id],
            &["export", "--format", "markdown"],
            &["mmr", "read", hash.as_str().unwrap()],
        ];
        for command in commands {
            let shown = home.run(command).stdout;
            assert!(shown.contains(word) && !shown.contains(['\u{202e}', '\u{1b}']), "{shown}");
        }
        let mut rpc = home.rpc();
        let params = json!({"args": {"query": word}, "render": true});
        rpc.send(json!({"jsonrpc": "2.0", "id": 1, "method": "mymem_recall", "params": params}));
        let for_model = rpc.receive()["result"]["text"].to_string();
        assert!(for_model.contains("[openclaw:ctx] green"), "{for_model}");
        assert_eq!(home.json(&["show", &id])["memory"]["content"], text);
    }
}
