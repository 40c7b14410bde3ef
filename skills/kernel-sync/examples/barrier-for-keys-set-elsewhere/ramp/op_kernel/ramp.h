__aicore__ inline void ClearAndWait(GM_ADDR y)
{
    Clear(y);
    SyncAll();
}
