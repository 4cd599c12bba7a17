"""Errors in listening, and in calling other servers."""

from ops_common.clues import culprits
from ops_common.clues.signatures.base import DENIED, Signature, errnos

LISTENING = (
    Signature(
        "port_in_use",
        errnos(
            "EADDRINUSE",
            r"(?:address|connection) in use",
            r"\bport (?:\d+ )?(?:is |was )?(?:already )?(?:in use|alloc|taken|busy|occupied)",
        ),
        "port {culprit|it listens on} is already in use",
        "Stop the other listener, or move one of the two to another port.",
        culprits.port,
    ),
    Signature(
        "address_unavailable",
        errnos("EADDRNOTAVAIL", "address not available"),
        "it cannot assign the address {culprit|that it asks for}, which this host does not have",
        "Correct the address in its settings, or start it after the interface is up.",
        culprits.address,
    ),
    Signature(
        "privileged_port",
        rf"^(?!.*(?:[\s\"'(]|unix:)/\w).*(?:{DENIED})",
        "its account lacks the permission to bind the privileged port {culprit|that it needs}",
        "Use a port above 1023, or set AmbientCapabilities=CAP_NET_BIND_SERVICE.",
        culprits.port,
        context=r"(?i)(?<![a-z])(?:bind|listen|create_server)",
    ),
)

UPSTREAM = (
    Signature(
        "certificate_expired",
        r"cert\w* (?:has |is )?expired|CERT_HAS_EXPIRED|CertificateExpired|expired certificate"
        r"|certificate is not yet valid",
        "the TLS certificate of {culprit|itself or a server it calls} has expired",
        "Renew the certificate, and check this host's clock.",
        culprits.address,
    ),
    Signature(
        "certificate_rejected",
        r"certificate[ _]verify[ _]failed|self.signed.cert|unknown (?:authority|ca)\b|PKIX path"
        r"|unable to get local issuer|UNABLE_TO_VERIFY_LEAF|certificate is valid for|CERT_ALTNAME",
        "it does not trust the TLS certificate of {culprit|a server it calls}",
        "Add the issuer to its trust store, or correct the certificate's names.",
        culprits.address,
        quote=True,
    ),
    Signature(
        "dns_failure",
        r"name or service not known|failure in name resolution|\bENOTFOUND\b|\bEAI_[A-Z]+\b"
        r"|no such host|UnknownHostException|(?:not|n't|to) resolve (?:host|['\"])|gaierror"
        r"|host not found|translate host name|NXDOMAIN|lookup \S+ on \S+:53|name does not resolve"
        r"|no address associated with hostname|failed to lookup address",
        "DNS cannot resolve the host name {culprit|that it connects to}",
        "Correct the name in its settings, or check the resolver in /etc/resolv.conf.",
        culprits.host_name,
    ),
    Signature(
        "login_refused",
        r"authentication failed|access denied for user|\b(?:NOAUTH|WRONGPASS)\b|401.{0,16}unauth"
        r"|invalid (?:credentials|api.key|token)|no pg_hba.conf entry|login failed"
        r"|\b(?:token|credentials?|password|(?:api|access).?key)\b.{0,40}"
        r"\b(?:expired|invalid|revoked|incorrect|rejected)|denied \((?:publickey|password)"
        r"|\bunauthori[sz]ed\b|\bunauthenticated\b|bad credentials|ACCESS.REFUSED",
        "its credentials are refused",
        "Correct the password, token or account in its settings.",
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "upstream_full",
        r"too many (?:connections|clients)|connection slots are reserved|max number of clients",
        "a server it calls allows no more connections",
        "Find who holds the connections, or raise that server's limit.",
        quote=True,
    ),
    Signature(
        "pool_exhausted",
        r"pool.{0,20}(?:exhausted|limit of size)|connection is not available, request timed out",
        "its connection pool is exhausted",
        "A restart frees the pool for a while. Look for leaked connections or slow queries.",
        quote=True,
        restart_helps=True,
    ),
    Signature(
        "upstream_refused",
        errnos(
            "ECONNREFUSED",
            r"ConnectException|(?:couldn't|could not|cannot|can't|(?:failed|unable) to) connect to"
            r"(?!.*(?:timed? ?out|unreachable|no route|denied))",
            r"connect.{0,60}(?:\.sock|\.s\.PGSQL).{0,40}(?:no such file|ENOENT)|connect ENOENT",
        ),
        "its connection to {culprit|a server it depends on} is refused",
        "Check the server that should listen there, and the address in the settings.",
        culprits.address,
    ),
    Signature(
        "upstream_unreachable",
        errnos("EHOSTUNREACH ENETUNREACH EHOSTDOWN"),
        "the network has no route to {culprit|a server it depends on}, which is unreachable",
        "Check that host, the routes and the firewall.",
        culprits.address,
    ),
    Signature(
        "upstream_timeout",
        errnos(
            "ETIMEDOUT",
            r"i/o timeout|(?:upstream|read|connect|request|operation) timed out|deadline exceeded",
            r"(?:Socket|Connect|Read)Timeout|TimeoutError|error timed out",
            r"(?:://|[a-z\d]:\d{2,5}\b(?![:.,]\d)).{0,80}(?:timed out|\btimeout\b(?![=:]))",
        ),
        "its calls to {culprit|a server it depends on} time out",
        "Check that server and the network on the way to it.",
        culprits.address,
    ),
    Signature(
        "upstream_error",
        r"\b(?:429|50[0234])\W{1,3}(?:too many requests|internal server error|bad gateway"
        r"|service (?:temporarily )?unavailable|gateway time|server error)",
        "{culprit|a server it calls} answers with an error",
        "Check that server, and its rate limits.",
        culprits.host_name,
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "upstream_reset",
        errnos("ECONNRESET", "server closed the connection unexpectedly"),
        "{culprit|a server it depends on} reset the connection",
        "Read that server's log for the same moment.",
        culprits.address,
        fatal_only=True,
    ),
)
