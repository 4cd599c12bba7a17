"""Writes the built-in planner's answer: a short Markdown text from each tool result."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ops_assistant.agent.events import ToolCall, ToolFinished
from ops_assistant.markdown import block, code, plain
from ops_assistant.planners.builtin import about_fleet, about_host, about_logs, about_services
from ops_assistant.planners.builtin.commands import COMMANDS
from ops_assistant.planners.builtin.wording import Evidence, Say, bullets, findings, where
from ops_common.text import clip

MAX_RAW_CHARACTERS = 1500

DESCRIBERS: dict[str, Callable[[Evidence], Iterable[str]]] = {
    "diagnose": findings,
    "get_host_overview": about_host.overview,
    "get_cpu_usage": about_host.cpu,
    "get_memory_info": about_host.memory,
    "get_disk_usage": about_host.disks,
    "get_network_info": about_host.ports,
    "list_processes": about_host.processes,
    "get_recent_errors": about_logs.errors,
    "get_log_patterns": about_logs.patterns,
    "search_log_by_keyword": about_logs.matches,
    "list_hosts": about_fleet.inventory,
    "list_services": about_services.listing,
    "check_service_health": about_services.health,
    "restart_service": about_services.operation,
    "get_operation": about_services.operation,
}


def write_answer(question: str, results: Sequence[tuple[ToolCall, ToolFinished]]) -> str:
    say = language_of(question)
    texts = ["\n\n".join(filter(None, _describe(call, result, say))) for call, result in results]
    data = [result.data for call, result in results if call.name in DESCRIBERS]
    texts = [about_fleet.warning(data, say), *texts, *about_fleet.footnotes(data, say)]
    return "\n\n".join(dict.fromkeys(filter(None, texts))) or say(
        "Nothing was found out.", "没有查到任何结果。"
    )


def write_help(question: str, *, understood: bool) -> str:
    say = language_of(question)
    lead = say("You can ask in plain words, or use a command:", "可以直接提问，也可以使用命令：")
    if not understood:
        lead = say("I did not understand that. ", "没有理解这个问题。") + lead
    commands = (
        f"{code(f'/{name} {command.usage}')} {say(command.description, command.chinese)}"
        for name, command in COMMANDS.items()
    )
    on = code("on web-1,db-*,env=prod")
    hosts = say(f"With several hosts, add {on} to choose.", f"有多台主机时，可用 {on} 指定。")
    return f"{lead}\n\n{bullets(commands, limit=len(COMMANDS))}\n\n{hosts}"


def language_of(question: str) -> Say:
    is_chinese = re.search("[\u4e00-\u9fff]", question)
    return lambda english, chinese: chinese if is_chinese else english


def _describe(call: ToolCall, result: ToolFinished, say: Say) -> Iterator[str]:
    if not result.ok:
        cause, _, detail = result.output.partition("\n")
        yield plain(cause)
        if detail:
            yield block(clip(detail, MAX_RAW_CHARACTERS))
    elif describe := DESCRIBERS.get(call.name):
        yield from describe(Evidence(result.data, call.arguments, say))
        gaps = result.data.get("coverage", {}).get("gaps", ())
        if gaps := [gap for gap in gaps if gap["what"] != "hosts"]:  # The answer starts with those.
            yield say("Not fully read:", "以下内容未能完整读取：")
            yield bullets(
                (plain(f"{gap['what']}: {gap['detail']}") + where(gap) for gap in gaps), limit=3
            )
    else:
        yield f"{code(call.name)}:\n{block(clip(result.output, MAX_RAW_CHARACTERS))}"
