"""The WebSocket by which a joined host reaches its hub, and so needs no open port."""
