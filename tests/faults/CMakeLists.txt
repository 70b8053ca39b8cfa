ferry_add_test(faults SOURCES driver_faults_test.cpp failing_device.cpp programs.cpp
               LIBRARIES ferry_test_programs ferry::cluster)
# ThreadSanitizer has an operator new that cannot be replaced.
if(NOT FERRY_SANITIZE MATCHES "thread")
  target_sources(faults_test PRIVATE allocator_faults_test.cpp)
endif()
