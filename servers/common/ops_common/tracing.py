"""Exports the spans of turns, planners and tool calls. Imported only where that is configured."""

from collections.abc import Sequence

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExportResult
from opentelemetry.trace import Status, set_tracer_provider


def export_traces(url: str, program: str, host: str) -> None:
    resource = Resource.create({"service.name": f"ops-assistant-{program}", "host.name": host})
    provider = TracerProvider(resource=resource)
    exporter = _WithoutErrorText(url, timeout=2)
    provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=1000))
    set_tracer_provider(provider)


class _WithoutErrorText(OTLPSpanExporter):
    """Libraries put error messages into spans, and those may quote a question or a log."""

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        return super().export([_stripped(span) for span in spans])


def _stripped(span: ReadableSpan) -> ReadableSpan:
    return ReadableSpan(
        span.name,
        span.context,
        span.parent,
        span.resource,
        span.attributes,
        kind=span.kind,
        status=Status(span.status.status_code),
        start_time=span.start_time,
        end_time=span.end_time,
        instrumentation_scope=span.instrumentation_scope,
    )
