"""Gets each host's own question, and puts them to the person as one. Nothing here acts."""

from collections.abc import Mapping, Sequence

from ops_assistant.agent.tools import Invocation, Question, Reply, data_in
from ops_assistant.fleet.asking import unanswered
from ops_assistant.fleet.calling import READ_SECONDS, Failure, failed
from ops_assistant.fleet.hosts import Host
from ops_assistant.fleet.rolling.steps import ROLLING, Step, retract, withdraw
from ops_assistant.fleet.rolling.summary import summarise
from ops_assistant.fleet.survey import Survey
from ops_common.errors import UserError
from ops_common.words import listing

RESTART = "restart_service"
MAX_HOSTS = 200


async def sole_holder(invocation: Invocation, hosts: Sequence[Host], wait_seconds: float) -> Host:
    """For a restart that names no host: the only one that has the service, if that is certain."""
    service = invocation.arguments.get("service")
    look = Invocation(invocation.caller, "check_service_health", {"service": service})
    answers = await Survey(hosts, lambda host: host.read(look)).run(wait_seconds)
    holders = {host: data_in(reply) for host, reply in answers.items() if reply.ok}
    unknown = [group for group in unanswered(answers) if group.reason != "missing"]
    if len(holders) == 1 and not unknown:
        return next(iter(holders))
    if not holders and not unknown:
        raise UserError(f"No host has that service. {answers[hosts[0]].output}")
    names = [host.name for host in holders]
    unwell = [host.name for host, health in holders.items() if not health.get("healthy")]
    where = f" It is on {listing(names)}" if names else ""
    where += f", and unhealthy on {listing(unwell)}." if unwell else "." * bool(names)
    example = ",".join(unwell[:3] or names[:1]) or "HOST"
    lead = f"Say which hosts to restart {service} on, as in /restart {service} on {example}."
    raise UserError("\n".join([f"{lead}{where} Nothing was done.", *map(str, unknown)]))


async def propose(invocation: Invocation, hosts: Sequence[Host], batch_size: int) -> Question:
    if len(hosts) > MAX_HOSTS:
        raise UserError(
            f"That is {len(hosts):,} hosts, and a person must read the list. "
            f"Restart at most {MAX_HOSTS} in one go."
        )
    if not invocation.caller.can_be_asked:
        raise UserError(
            "A rolling restart needs a confirmation, which this client cannot show. "
            "Ask in the hub's page, or restart one host at a time."
        )
    request = Invocation(invocation.caller, invocation.name, invocation.arguments)
    answers = await Survey(hosts, lambda host: _ask(host, request)).run(READ_SECONDS)
    questions = {host: it for host, it in answers.items() if isinstance(it, Question)}
    without = [host.name for host, it in answers.items() if _lacks_service(it)]
    if not questions or len(questions) + len(without) < len(hosts):
        await withdraw(Step(host, request, it.private) for host, it in questions.items())
        raise UserError(_refusal(answers, is_partial=bool(questions)))
    steps = {host.name: question.private for host, question in questions.items()}
    return Question(
        host="The fleet",
        summary=summarise({it.host: it.summary for it in questions.values()}, batch_size, without),
        form=next(iter(questions.values())).form,
        expires_at=min(filter(None, (it.expires_at for it in questions.values())), default=None),
        private={ROLLING: list(steps.items()), "batch_size": batch_size},
    )


async def _ask(host: Host, request: Invocation) -> Question | Failure:
    answer = await host.call(request)
    if isinstance(answer, Question | Failure):
        return answer
    # The host takes no confirmation through a client, and has opened a request for approval.
    await retract(host, request.caller, data_in(answer).get("operation_id", ""))
    text = f"{host.name} takes only approvals from outside the conversation. Restart it by itself."
    return failed(host.name, "denied", text)


def _lacks_service(answer: Reply | Question) -> bool:
    return isinstance(answer, Failure) and answer.reason == "missing"


def _refusal(answers: Mapping[Host, Reply | Question], *, is_partial: bool) -> str:
    groups = [it for it in unanswered(answers) if not is_partial or it.reason != "missing"]
    lead = "Nothing was restarted, since not every host can take part."
    advice = f" To leave one out, add ,!{groups[0].hosts[0]} to the hosts." if is_partial else ""
    return "\n".join([lead + advice, *map(str, groups)])
