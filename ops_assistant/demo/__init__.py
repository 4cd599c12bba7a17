"""`serve --demo`: small real services under a private supervisord."""
