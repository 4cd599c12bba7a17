// Adds a token to each request, for the conformance suite, which cannot send one. Prints its URL.
// Usage: node token-proxy.js URL TOKEN

import http from "node:http";

const [url, token] = process.argv.slice(2);

const proxy = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${token}` };
  // Only the proxy's own name is translated. A foreign one is the server's to judge.
  for (const name of ["host", "origin"]) {
    if (headers[name]) headers[name] = headers[name].replace(ownHost(), new URL(url).host);
  }
  const onward = http.request(url, { method: request.method, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(response);
  });
  onward.on("error", () => response.destroy());
  response.on("close", () => onward.destroy());
  request.pipe(onward);
});

const ownHost = () => `127.0.0.1:${proxy.address().port}`;
proxy.listen(0, "127.0.0.1", () => console.log(`http://${ownHost()}/mcp`));
