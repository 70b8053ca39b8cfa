# The parts that only tests use from outside their library. A build without tests does not export them.
ferry_export(ferry TESTS ferry::detail
  arena can_capture capture capture_tracks captured_work cores_for data_shape device_state divide_devices energy_meter
  graph::mark_complete graph::mark_issued make_counters make_emulated_driver map_devices measured_speeds memory_amount
  memory_call parse_rank_map planner read_control_group_limits read_launch_facts seat_by_cores signatures_in
  takes_few_calls thread_pool translate)
