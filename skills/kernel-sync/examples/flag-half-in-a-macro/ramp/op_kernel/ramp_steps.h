#define AWAIT_TILE() WaitFlag<HardEvent::MTE2_V>(EVENT_ID0)
