ferry_add_test(c SOURCES algebra_cases.c device_cases.c flow_cases.c c_test.cpp LIBRARIES ferry::c)
