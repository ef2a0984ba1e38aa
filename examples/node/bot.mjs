// @ts-check
// The bare protocol, with no library: reframe run --input orders.csv --key Order -- node bot.mjs
import { createInterface } from "node:readline";

/** @param {{op: string, transaction: {data: {Order: string, Quantity: number}}}} request */
function answer({ op, transaction }) {
  if (op === "open") {
    const columns = [{ name: "Order" }, { name: "Quantity", type: "integer" }];
    return { status: "ok", steps: [{ name: "pack" }], columns };
  }
  if (op !== "step") return { status: "ok" };

  const { Order, Quantity } = transaction.data;
  if (Quantity < 1) return { status: "business", code: "EMPTY", message: `${Order} has nothing in it` };
  return { status: "ok", output: { Boxes: Math.ceil(Quantity / 5) } };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ reply: request.id, ...answer(request) }));
}
