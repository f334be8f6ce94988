"""A turn's replies from its transcript, when no payload has carried them."""

from handrail.context import Context
from handrail.events import Stop
from handrail.journal import messages

RECENT = 50


def log(event: Stop, context: Context, speaker: str) -> None:
    query = """SELECT time, json_extract(data, '$.text') AS text FROM events INDEXED BY events_by_session
        WHERE session_id = ? AND kind = ? AND json_valid(data) AND json_extract(data, '$.speaker') = ?
        ORDER BY id DESC LIMIT ?"""
    logged = context.store.all(query, [event.session_id, messages.KIND, speaker, RECENT])
    turn = context.session and context.session["turn_started"]
    if turn and logged and logged[0]["time"] >= turn:
        return
    # The transcript lags, so its last turn may be one that is logged already.
    known = {row["text"] for row in logged}
    for text in _replies(event.transcript_path, speaker):
        if messages.kept(context, text) not in known:
            messages.add(context, messages.circle(context), speaker, text)


def _replies(transcript: str, speaker: str) -> list[str]:
    from handrail.clients.transcripts.model import Called, Returned, Said
    from handrail.clients.transcripts.reader import Transcript

    parts = Transcript(transcript).last_turn()
    if speaker == "agent":
        return [part.text for part in parts[-1:] if isinstance(part, Said)]
    unsent = {part.id for part in parts if isinstance(part, Returned) and part.failed}
    calls = (part for part in parts if isinstance(part, Called) and part.id not in unsent)
    return [messages.reply_text(call.tool, call.input) for call in calls]
