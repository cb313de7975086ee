// Sends the same calls through each real client, to the address that the test gives.
import { Analytics } from "@segment/analytics-node";
import RudderAnalytics from "@rudderstack/rudder-sdk-node";

const [origin, prefix, writeKey] = process.argv.slice(2);
if (new URL(origin).hostname !== "127.0.0.1") throw new Error("the clients must stay on loopback");

function send(client, userId) {
  const anonymousId = `device of ${userId}`;
  client.page({ anonymousId, name: "Tents", properties: { url: "https://site.test/tents", title: "⛺😀".slice(0, 2) } });
  client.identify({ anonymousId, userId, traits: { email: "not given", plan: "gold" }, context: { ip: "192.0.2.7", page: "home" } });
  client.track({ userId, event: "Order Completed", properties: { order_id: 1, products: [{ product_id: "t2", price: 79.9, quantity: 2 }] } });
  client.alias({ userId, previousId: `phone of ${userId}` });
}

for (const [user, address] of Object.entries({ segment: { host: origin, path: `${prefix}/v1/batch` }, pathless: { host: origin + prefix } })) {
  const segment = new Analytics({ writeKey, ...address });
  segment.on("error", (error) => { throw error.reason; });
  send(segment, user);
  await segment.closeAndFlush();
}

const rudder = new RudderAnalytics(writeKey, { dataPlaneUrl: origin + prefix, flushAt: 4, axiosConfig: { proxy: false } });
send(rudder, "rudder");
await rudder.flush();
