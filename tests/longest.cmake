# These start first, so that a first run, which has no past times to go by, does not end on one of them.
set_tests_properties(
  FleetPaced.OneRunAndOneReportRecoverFourMachinesThoughOneIsKilled
  KillsPaced.TwoHundredLoseAtMostTheLastSecondAndLeaveNoLoad
  SerialPitfall.FiftyReopeningsJoinNoHalfLinesAndLeakNothing
  PROPERTIES COST 100)
