window.BENCHMARK_DATA = {"entries": {"s": [
{"commit": {"id": "a"}, "date": 1, "tool": "cargo", "benches": [{"name": "f", "value": 900, "unit": "ns/iter"}]},
{"commit": {"id": "b"}, "date": 2, "tool": "cargo", "benches": [{"name": "f", "value": 1.5, "unit": "us/iter"}]}]}}
