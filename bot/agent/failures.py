"""The ways in which asking a model ends without an answer."""

from bot.text import Text

REFUSED = Text("the model declined to answer", "模型拒绝作答")
CUT_OFF = Text("the model's answer was cut off at the output limit", "模型的回答因输出长度上限被截断")
INVALID = Text("the model gave no valid answer", "模型没有给出有效的回答")
UNSUPPORTED = Text("the model cited code that is not there", "模型引用了不存在的代码")
OUT_OF_STEPS = Text("the model used up its steps without answering", "模型用完了步数仍未作答")
OUT_OF_TOKENS = Text("the token budget is used up", "token 预算已用完")
OUT_OF_TIME = Text("the time budget is used up", "时间预算已用完")
TOO_LONG = Text("the request does not fit the model's context", "请求超出了模型的上下文长度")
TIMED_OUT = Text("the model endpoint did not answer in time", "模型服务未在限定时间内响应")
UNREACHABLE = Text("the model endpoint cannot be reached", "无法连接模型服务")
MALFORMED = Text("the model endpoint did not send a chat completion", "模型服务返回的不是 chat completion")
NOT_RECORDED = Text("the transcript holds no such reply", "对话记录中没有对应的回复")


class ModelError(Exception):
    """`reason` is in our own words and may be posted. `detail` may hold the endpoint's, and never is."""

    def __init__(self, reason: Text, detail: str = "", status: int | None = None) -> None:
        super().__init__(reason.en)
        self.reason = reason
        self.detail = detail
        self.status = status


class NoToolCallsError(Exception):
    """The endpoint turned out not to take tools."""


def http_failure(status: int, detail: str) -> ModelError:
    return ModelError(Text(f"the model endpoint answered HTTP {status}", f"模型服务返回 HTTP {status}"), detail, status)
