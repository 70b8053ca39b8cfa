target_sources(ferry_command_parts PRIVATE
  dot_export.cpp event_reader.cpp palette.cpp row_painter.cpp selection.cpp spelling.cpp task_graph.cpp
  timeline_picture.cpp trace.cpp trace_reader.cpp trace_report.cpp trace_summary.cpp)
