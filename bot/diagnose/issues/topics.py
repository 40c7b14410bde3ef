"""The words, in English and Chinese, with which people describe each kind of defect."""

import re

from bot.findings import Category

_WORDS: dict[Category, str] = {
    "div-zero": r"divi\w+ by (?:zero|0)|zero divisor|div-?zero|modulo (?:by )?zero|sigfpe|floating.point exception"
    r"|除以? ?[零0]|除数(?:为|是|变成) ?[零0]|浮点异常",
    "empty-tensor": r"(?:zero|no|0) (?:blocks|cores)|block ?dim\w* (?:is|of|=+|becomes) ?(?:0|zero)"
    r"|(?:核数|block ?dim) ?(?:为|是|=+) ?[零0]",
    "overflow": r"overflow|underflow|wraps? around|truncat|溢出|回绕|截断",
    "tiling-key": r"key.*(?:no|without a|missing) (?:\w+ ){0,2}branch|(?:no|missing) (?:\w+ ){0,2}branch.*key"
    r"|key.*(?:unhandled|not handled|never handled|没有.*分支|缺少.*分支|未处理)|(?:没有|缺少).*key.*分支",
    "tiling-data": r"tiling.?(?:data|struct|结构体).*(?:differ|mismatch|not registered|不一致|未注册)",
    "dtype-drift": r"dtype|data.?type|数据类型",
    "attr-drift": r"(?:default|attribute|默认值|属性).*(?:differ|disagree|mismatch|inconsisten|but|不一致|不同|但)",
    "doc-drift": r"(?:comment|注释).*(?:another|instead of|wrong (?:api|function|name)|写成|(?:其他|别的|另一个)接口)"
    r"|(?:prototype|函数原型).*(?:wrong|differ|mismatch|不一致|错)",
    "null-deref": r"null.?(?:pointer|ptr)? ?(?:deref|crash)|(?:before|without|no|missing|lacks) (?:\w+ ){0,3}null"
    r"|(?:not|never) (?:checked (?:for|against) )?null|空指针|(?:未|没有|缺少)判空|判空之?前",
    "uninit": r"uninitiali[sz]ed|never (?:set|written|initiali[sz]ed)|未初始化|未赋值|未写回",
    "unchecked-status": r"(?:return|status).*(?:ignored|dropped|unchecked|not checked)|ignores the (?:return|status)"
    r"|(?:忽略|未检查|未校验).*返回[值码]|返回[值码].*(?:忽略|未检查|未校验)",
    "log-format": r"(?:format|placeholder|格式|占位符).*(?:mismatch|not match|missing|不一致|不匹配|缺)",
    "buffer-bounds": r"out.of.bounds|overrun|越界",
    "sync": r"(?:without|missing|no|未|没有|缺少).*(?:schedule.?mode|sync|同步)",
    "resource-pairing": r"leak|never (?:freed|released|restored)|泄[漏露]|未释放|未恢复",
    "dynamic-shape": r"dynamic (?:shape|rank)|unknown (?:dim|rank)|动态 ?(?:shape|形状)",
    "copy-paste": r"copy.(?:and.)?paste|typo|复制粘贴|笔误",
    "api-mismatch": r"rank.(?:mismatch|not match)|drops? (?:a|one) (?:rank|dimension)|requires same shape"
    r"|维度?数?不[一匹]|降维",
    "build-variant": r"only (?:\w+ ){0,4}(?:debug|\w+cpu_debug)|[仅只]在.*(?:调试|debug)",
}
_TOPICS = {category: re.compile(words, re.IGNORECASE) for category, words in _WORDS.items()}
_FAULT = re.compile(
    r"\bbug|wrong|incorrect|fail|error|crash|corrupt|broke|reject|refus|missing|omit|lack|mismatch|inconsisten|disagree"
    r"|differ|unsupported|\bnot\b|n't|\bnever\b|\bno\b|\bwithout\b|cause|\bhangs?\b|segfault|garbage|ignor"
    r"|drop|instead of|another|before|none of|\bonly (?:support|accept|take)|[仅只]支持"
    r"|divi\w+ by|overflow|underflow|leak|uninitiali|out.of.bounds|deadlock|sigfpe|typo|unchecked"
    r"|错|失败|崩溃|异常|损坏|踩|拒绝|缺|漏|不|未|没有|无法|导致|卡死|问题|除以? ?[零0]|溢出|越界|死锁|笔误|丢",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"(?:\bno|\bnot|n't|\bnever|\bwithout)\s+(?:\w+\s+){0,2}$|(?:不会|不是|并非|没有|未|不存在|不再|无)(?:发生|出现|触发|导致)?\s*$",
    re.IGNORECASE,
)
# Denying one of these says that the defect is absent. Denying a check or a branch says that it is present.
_SYMPTOMS: tuple[Category, ...] = ("div-zero", "overflow", "buffer-bounds", "api-mismatch", "copy-paste")


def alleges_a_fault(sentence: str) -> bool:
    return bool(_FAULT.search(sentence) or _TOPICS["empty-tensor"].search(sentence))


def topics_of(sentence: str) -> list[Category]:
    """The kinds of defect that a sentence says are there."""
    return [
        category
        for category, words in _TOPICS.items()
        if (found := words.search(sentence))
        and not (category in _SYMPTOMS and _DENIAL.search(sentence[: found.start()]))
    ]
