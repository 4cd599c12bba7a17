"""Errors in how a program is installed, configured or written."""

from ops_common.clues import culprits
from ops_common.clues.culprits import matching
from ops_common.clues.signatures.base import Signature

_VARIABLE = r"(?-i:\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b)"

INSTALLATION = (
    Signature(
        "line_endings",
        r"(?:\\r'?|\^M): (?:command not found|bad interpreter|No such file)",
        "its script has Windows line endings (CRLF)",
        "Convert it with dos2unix.",
        quote=True,
    ),
    Signature(
        "missing_library",
        r"error while loading shared libraries|cannot open shared object|UnsatisfiedLinkError"
        r"|version `[\w.]+' not found|undefined symbol",
        "the shared library {culprit|that it needs} is missing or of the wrong version",
        "Install the library, or correct LD_LIBRARY_PATH.",
        matching(r"([\w+.-]+\.so[\d.]*)"),
    ),
    Signature(
        "missing_module",
        r"No module named|ImportError|Cannot find (?:module|package)|Can't locate \S+ in @INC"
        r"|ClassNotFoundException|NoClassDefFoundError|cannot load such file|find or load main",
        "the module {culprit|that it imports} is missing",
        "Install it where the service runs, or roll back the last deployment.",
        matching(
            r"(?:named|find module|find package|locate|Exception:|DefFoundError:|such file --"
            r"|main class|import name) ['\"]?([\w@./:-]+)"
        ),
    ),
    Signature(
        "missing_command",
        r"command not found|^\S+: \d+: (?:exec: )?\S+: not found|executable file not found"
        r"|^\S*env: \S+: No such file|exec: \S+: not found|bad interpreter",
        "the command {culprit|that it runs} was not found",
        "Install it, or correct its path or the unit's PATH.",
        matching(r"([\w./+-]+)[\"'’]?: (?:command not|not found|executable file|No such|bad int)"),
    ),
)

PROGRAM = (
    Signature(
        "wrong_version",
        r"UnsupportedClassVersion|version mismatch"
        r"|(?:incompatible|unsupported) (?:\w+ ){0,2}version"
        r"|(?:newer|older|different|more recent) (?:\S+ )?version|are incompatible with"
        r"|must (?:install|update|upgrade)\b",
        "versions do not match",
        "Install the version that it asks for, or roll back the last upgrade.",
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "database_schema",
        r"no such (?:table|column)|(?:relation|column|database|role) \S+ does not exist"
        r"|unknown (?:column|database)|pending migrations?|migrations? (?:\S+ )?(?:fail|pend)",
        "its database lacks the schema that it expects",
        "Run the migrations, or roll back the last deployment.",
        quote=True,
    ),
    Signature(
        "missing_setting",
        rf"KeyError: .{_VARIABLE}|unbound variable|parameter (?:null or )?not set"
        rf"|{_VARIABLE}.{{0,30}}\b(?:not (?:set|defined|found)|unset|must be set|required|missing)"
        rf"|(?:missing|required|undefined).{{0,40}}(?:{_VARIABLE}|env\w* var)"
        rf"|env\w* variable \S+ (?:is )?(?:not set|unset|required|missing)"
        rf"|please set \W?{_VARIABLE}",
        "the setting or environment variable {culprit|that it needs} is missing",
        "Set it, with Environment= or in the service's environment file.",
        matching(rf"({_VARIABLE})|(\w+): (?:unbound|parameter)", r"variable \W?([A-Z]+)\b"),
        fatal_only=True,
    ),
    Signature(
        "missing_setting",
        r"KeyError: |NoOptionError|NoSectionError"
        r"|(?:missing|required) (?:\w+ )?(?:key|setting|option)",
        "the setting {culprit|that it needs} is missing from its configuration",
        "Add it to the service's configuration.",
        matching(r"['\"]([\w.-]+)['\"]", r"(?:key|setting|option):? ([\w.-]+)"),
        context=r"(?i)conf|cfg|setting|option|environ|required",
        fatal_only=True,
    ),
    Signature(
        "bad_arguments",
        r"(?:unrecognized|unknown|invalid|illegal|bad|no such) (?:VM |long |short )?"
        r"(?:option|argument|flag)s?\b"
        r"(?=.{0,6}(?:-|[\"'`]))|flag provided but not defined|arguments are required",
        "its command line is wrong",
        "Correct the command in the service's definition.",
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "wrong_account",
        r"(?:must not|cannot|can't|refus\w+ to|do not|must) (?:be )?(?:run|start)\w* as \w+"
        r"|root\W{0,2} execution|running as root.{0,40}not|must be root|requires root",
        "it will not run under this account",
        "Correct User= in its unit.",
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "bad_settings",
        r"(?:JSON|TOML)Decode|yaml[.:]|YAMLException|configparser\.|(?:Parse|Parsing|Scanner)E[rx]"
        r"|(?:in|valid) JSON|JSON input|unknown (?:directive|setting|key|field)|bad directive"
        r"|unrecognized (?:config|setting|parameter|key)"
        r"|(?:invalid|bad|malformed|illegal)\b.{0,30}(?:config|setting|value|parameter|syntax for)"
        r"|\bconfig\w*\b.{0,80}(?:invalid|error|fail)|(?:fail|error|not|n't).{0,30}\b(?:pars|config)"
        r"|\.(?:conf|cfg|ini|toml|ya?ml)\b\"?(?::\d+|,? line \d+)"
        r"|(?:syntax|parse) error.{0,80}\.(?:conf|cfg|ini|toml|ya?ml|json)\b",
        "its configuration {culprit|file} is invalid",
        "Correct the configuration, or roll back its last change.",
        culprits.settings_file,
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "bad_value",
        r"invalid literal for|could not convert string|NumberFormatException|strconv\."
        r"|ParseIntError"
        r"|validation errors? for|is not a valid|must be (?:an? |between|greater|one of|positive)",
        "a value in its settings or input is invalid",
        "Find that value in its environment or settings, and correct it.",
        quote=True,
        fatal_only=True,
    ),
    Signature(
        "program_error",
        r"\b(?:Syntax|Indentation|Name|Type|Attribute|Index|Key|ZeroDivision|Reference|Range"
        r"|Recursion|Assertion|NoMethod|StackOverflow)Error\b|syntax error"
        r"|(?:NullPointer|NullReference|OutOfBounds|Arithmetic|ClassCast)Exception|deadlock!"
        r"|panic: runtime error|panicked at|assertion .{0,100}failed|division by zero",
        "of a bug in {culprit|its code}",
        "Roll back the last deployment, or fix the code that the stack trace names.",
        culprits.place_in_code,
        quote=True,
        restart_helps=True,
        fatal_only=True,
    ),
)
