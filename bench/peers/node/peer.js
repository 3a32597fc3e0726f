// snarkjs as a peer of `make bench-peers`. It speaks as the Rust peers do, and may use every core.
import { createInterface } from "node:readline";
import { groth16 } from "snarkjs";

let work;
for await (const line of createInterface({ input: process.stdin })) {
  if (!work) {
    work = JSON.parse(line);
    continue;
  }
  const results = await Promise.all(work.items.map((item) => groth16.verify(work.key, item.publicSignals, item.proof)));
  console.log(results.filter(Boolean).length);
}
process.exit(); // its worker threads never end
