import pytest


def call(hooks, tool, client="claude"):
    return hooks.send(f"{client}/PreToolUse.mcp", tool_name=f"mcp__mail__{tool}")


@pytest.mark.parametrize(
    "tool",
    [
        *("send_email", "sendMessage", "gmail_send_draft", "reply", "reply_to_list", "forward-message", "delete_list"),
        *("slack_post_message", "chat_postMessage", "merge_pull_request", "trash_thread", "move_to_trash"),
        *("batchDelete", "DELETE_ROW", "mark_as_spam", "create_label", "update_labels", "get_and_delete", "send_query"),
    ],
)
def test_tools_that_act_are_held_for_their_server(hooks, tool):
    answer = call(hooks, tool)
    assert answer.decision == "deny"
    assert "(family: mcp, target: mail)" in answer.reason


@pytest.mark.parametrize(
    "tool",
    [
        *("list_deleted_files", "get_post", "list_merge_requests", "merge_request_list", "search_trash", "list_labels"),
        *("get_sender", "postgres_query", "create_draft", "draft_reply", "browser_navigate_forward", "list_spam"),
        *("slack_get_thread_replies", "getSendStatus", "echo"),
    ],
)
def test_other_tools_pass(hooks, tool):
    assert call(hooks, tool).decision is None


def test_the_servers_name_is_not_judged(hooks):
    assert hooks.send("claude/PreToolUse.mcp", tool_name="mcp__send__status").decision is None
