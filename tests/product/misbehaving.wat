;; The least that the host takes for a memory component. A test puts its misdeed in place of one of the three
;; comments in capitals, and runs `mymem stats`.
(component
  ;; IMPORTS
  (import "mymem:memory/store@1.0.0" (instance $store
    (type $fault' (variant
      (case "pending") (case "again") (case "conflict") (case "invalid" string) (case "not-found" string)
      (case "denied" string) (case "unavailable" string) (case "rejected" string) (case "storage" string)))
    (export "fault" (type $fault (eq $fault')))
    (type $value' (variant (case "text" string) (case "bytes" (list u8))))
    (export "value" (type $value (eq $value')))
    (type $expectation' (record (field "key" string) (field "version" u64)))
    (export "expectation" (type $expectation (eq $expectation')))
    (type $write' (record (field "key" string) (field "value" (option $value))))
    (export "write" (type $write (eq $write')))
    (export "commit" (func
      (param "expect" (list $expectation)) (param "writes" (list $write)) (param "erase" bool)
      (result (result (error $fault)))))))

  (core module $heap
    (memory (export "memory") 2)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 4096)))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))
  (core func $commit (canon lower (func $store "commit") (memory $memory) (realloc $realloc)))

  (core module $main
    (import "host" "memory" (memory 2))
    (import "host" "commit" (func $commit (param i32 i32 i32 i32 i32 i32)))
    ;; FIELDS
    ;; Zeroes at 0 are the reply `ok("")`, and its length is at 8.
    (data (i32.const 64) "format")
    (data (i32.const 80) "{\"version\":99}")
    ;; Two writes of 24 bytes. The first would make the store unreadable. The second's text is outside the memory.
    (data (i32.const 128) "\40\00\00\00\06\00\00\00\01\00\00\00\00\00\00\00\50\00\00\00\0e\00\00\00")
    (data (i32.const 152) "\40\00\00\00\03\00\00\00\01\00\00\00\00\00\00\00\00\00\00\7f\0e\00\00\00")
    (func $write (param $count i32) (param $first i32)
      (call $commit (i32.const 0) (i32.const 0) (local.get $first) (local.get $count) (i32.const 0) (i32.const 256)))
    (func (export "open") (param i32 i32) (result i32) (i32.const 0))
    (func (export "stats") (result i32)
      ;; MISDEED
      (i32.const 0)))
  (core instance $main (instantiate $main
    (with "host" (instance (export "memory" (memory $memory)) (export "commit" (func $commit))))))

  (func $open (param "config" string) (result (result))
    (canon lift (core func $main "open") (memory $memory) (realloc $realloc)))
  (func $stats (result (result string))
    (canon lift (core func $main "stats") (memory $memory) (realloc $realloc)))
  (instance $exports (export "open" (func $open)) (export "mymem-stats" (func $stats)))
  (export "mymem:memory/memory@1.0.0" (instance $exports)))
