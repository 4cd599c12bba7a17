"""Errors from storage, files and the limits of the host."""

from dataclasses import replace

from ops_common.clues import culprits
from ops_common.clues.culprits import matching
from ops_common.clues.signatures.base import DENIED, Signature, errnos

STORAGE = (
    Signature(
        "watch_limit",
        r"limit for number of file watchers|inotify.{0,60}(?:limit|no space|too many)",
        "the kernel's limit on inotify watches is reached",
        "Raise fs.inotify.max_user_watches and max_user_instances with sysctl.",
    ),
    Signature(
        "no_space",
        errnos(
            "ENOSPC",
            r"\bdisk (?:is )?full|(?:not enough|insufficient) (?:disk |free )*space",
            "out of disk space",
        ),
        "there is no space left on the disk for {culprit|its files}",
        "Free space or inodes on that filesystem.",
        culprits.path,
    ),
    Signature(
        "disk_quota",
        errnos("EDQUOT"),
        "its account's disk quota is exceeded, writing {culprit|a file}",
        "Delete some of that account's files, or raise its quota.",
        culprits.path,
    ),
    Signature(
        "read_only",
        errnos("EROFS"),
        "it cannot write {culprit|its files}, on a read-only file system",
        "Remount the filesystem for writing, or add the folder to the unit's ReadWritePaths=.",
        culprits.path,
    ),
    Signature(
        "storage_error",
        errnos("EIO ESTALE EUCLEAN", "disk I/O error"),
        "the storage under {culprit|its files} returns errors",
        "Read the kernel log, and check the disk or the network mount.",
        culprits.path,
        quote=True,
    ),
    Signature(
        "mount_failed",
        r"^mount(?:\.\w+)?: ",
        "{culprit|its filesystem} cannot be mounted",
        "Check the device or server, and the options in /etc/fstab or the mount unit.",
        matching(r": (/\S*):"),
        quote=True,
    ),
    Signature(
        "file_size_limit",
        errnos("EFBIG", "file size limit exceeded"),
        "{culprit|a file} is too large for its file size limit",
        "Raise LimitFSIZE=, or rotate the file.",
        culprits.path,
    ),
)

LIMITS = (
    Signature(
        "kernel_table_full",
        errnos("ENFILE"),
        "the whole host has too many open files",
        "Find the process that holds them, or raise fs.file-max.",
    ),
    Signature(
        "limit_too_low",
        r"(?:file descriptors|open files|nofile).{0,60}too low",
        "its limit on open files is too low",
        "Raise LimitNOFILE=.",
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "out_of_descriptors",
        errnos("EMFILE", "no file descriptors available"),
        "it ran out of file descriptors (too many open files)",
        "A restart frees them for a while. Fix the leak, or raise LimitNOFILE=.",
        restart_helps=True,
    ),
    Signature(
        "task_limit",
        r"can't start new thread|unable to create (?:new )?native thread|cannot fork"
        r"|failed to create new OS thread|(?:fork|pthread_create|spawn).{0,40}"
        r"(?:temporarily unavailable|EAGAIN)",
        "it cannot start more processes or threads (a task limit)",
        "Raise TasksMax= or LimitNPROC=, or find the leak.",
        restart_helps=True,
    ),
    Signature(
        "out_of_memory",
        errnos(
            "ENOMEM",
            r"MemoryError|out of memory|bad_alloc|allocation of \d+ bytes failed",
            r"memory size of \d+ bytes exhausted|could not reserve enough space|memory exhausted",
        ),
        "it ran out of memory",
        "Raise its memory limit or heap size, or find the leak. A restart only buys time.",
        quote=True,
        restart_helps=True,
    ),
)

_LOCKED = Signature(
    "locked",
    r"\bis locked|(?:not|n't|to) (?:(?:acquire|obtain|get|take) .{0,30})?lock\b|already running"
    r"|(?:lock|pid) ?file.{0,80}(?:exists|held|(?<!not )found|present)|stale (?:lock|pid)"
    r"|another (?:instance|process)|lock (?:is )?held"
    r"|(?:lock|\.pid)\b.{0,80}(?:temporarily unavailable|file exists|EEXIST|already exists)"
    r"|(?:file exists|EEXIST).{0,80}\.(?:lock|pid)\b",
    "the lock {culprit|that it needs} is held by another process, or is stale",
    "End the process that holds it. If there is none, delete the stale file.",
    culprits.lock_file,
    quote=True,
)

# A key that is set aside for its mode leads to a refused login, or to "permission denied".
DISTRUSTED_FILES = (
    Signature(
        "wrong_permissions",
        r"(?:invalid|bad|insecure|wrong|unsafe) (?:permissions|owner|mode)"
        r"|permissions.{0,80}too open|has group or world access"
        r"|must be owned by|(?:world|group).(?:readable|writable)",
        "it does not accept the owner or the permissions of {culprit|a file}",
        "Set the owner and mode that it asks for, with chown or chmod.",
        culprits.path,
        quote=True,
        fatal_only=True,
    ),
)

FILES = (
    Signature(
        "permission_denied",
        DENIED,
        "permission is denied on {culprit|something it needs}",
        "Give the service's account access, with chown or chmod.",
        culprits.path,
    ),
    _LOCKED,
    replace(_LOCKED, pattern=errnos("EAGAIN"), context=r"flock|lockf|LOCK_NB|F_SETLK"),
    Signature(
        "missing_file",
        errnos(
            "ENOENT",
            r"FileNotFound|NoSuchFile|no such file|unable to access jarfile",
            r"(?:file|directory|folder|path)\b.{0,100}(?:not found|does not exist|is missing)",
            r"\b(?:missing|no) (?:\w+ ){0,2}(?:file|directory|folder)(?::| at) [\"']?/",
            r"/\w\S* (?:not found|does not exist|is missing)",
        ),
        "{culprit|a file that it needs} is missing (no such file or directory)",
        "Create or restore it, or correct the path in the settings.",
        culprits.path,
        fatal_only=True,
    ),
    Signature(
        "unusable_file",
        errnos(
            "EISDIR ENOTDIR EEXIST ELOOP ENAMETOOLONG ETXTBSY ENOEXEC EBUSY EXDEV ENODEV ENXIO "
            "ENOTEMPTY EMLINK ENOTCONN"
        ),
        "it cannot use {culprit|a file}",
        "Look at that path with `ls -ld`.",
        culprits.path,
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "bad_certificate",
        r"key.values.mismatch|PEM (?:lib|routines)|(?:load|parse|read)\w* (?:the )?(?:TLS )?cert"
        r"|private key does not match",
        "its TLS certificate or key {culprit|file} cannot be used",
        "Check that the file is valid PEM, and that key and certificate belong together.",
        culprits.path,
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "corrupt_data",
        r"(?<!memory )corrupt(?!ion \(|ed (?:size|top))|image is malformed|is not a database"
        r"|checksum (?:mismatch|fail)|bad (?:magic|file format)",
        "its data in {culprit|a file} is corrupt",
        "Repair it with the program's own tools, or restore a backup.",
        culprits.path,
        quote=True,
    ),
)

# Says that a file is the trouble, and not how. Any other signature knows better.
VAGUE = (
    Signature(
        "unusable_file",
        r"(?:cannot|can't|could not|(?:failed|unable) to) (?:open|read|write|create|access)\b"
        r"(?:.{0,40}[ \"']/\w| database file)",
        "it cannot use {culprit|a file}",
        "Look at that path with `ls -ld`.",
        culprits.path,
        quote=True,
        fatal_only=True,
    ),
)
