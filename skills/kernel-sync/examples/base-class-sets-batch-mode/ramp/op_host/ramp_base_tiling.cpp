uint64_t RampBase::GetTilingKey() const
{
    return 0;
}

void RampBase::Prepare()
{
    context_->SetScheduleMode(1);
}
