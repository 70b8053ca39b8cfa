# Devices, queues and events.

struct Device
    address::Address
end

struct CDeviceInfo
    name::Cstring
    model::Cstring
    backend::Cstring
    memory::Csize_t
    memory_limit::Csize_t
    compute_units::Int64
    tasks::UInt64
    bytes_in::UInt64
    bytes_out::UInt64
    evictions::UInt64
end

host()::Device = Device(@produced ferry_host()::Address)

"The accelerators that FERRY_DEVICES selects."
function devices()::Vector{Device}
    count = @produced ferry_device_count()::Csize_t
    return [Device(@produced ferry_device_at((i - 1)::Csize_t)::Address) for i in 1:count]
end

"A device's name, model, back end, memory and counts, as a named tuple."
function info(of::Device)::NamedTuple
    plain = @produced ferry_device_describe(of.address::Address)::CDeviceInfo
    fields = (getfield(plain, name) for name in fieldnames(CDeviceInfo))
    return NamedTuple{fieldnames(CDeviceInfo)}(each isa Cstring ? unsafe_string(each) : Int(each) for each in fields)
end

Base.show(io::IO, of::Device)::Nothing = print(io, "Device(", info(of).name, ")")

"Work in a queue runs in order, while the program goes on."
struct Queue
    handle::Handle
end

function Queue(on::Device; priority::Symbol=:normal)::Queue
    priority in (:normal, :high) || throw(ArgumentError("the priority of a queue is :normal or :high"))
    make() = @produced ferry_queue_create(on.address::Address, (priority == :high)::Cint)::Address
    return Queue(owned(make, queue -> @native(ferry_queue_destroy(queue::Address)::Cvoid); works=true))
end

struct Event
    handle::Handle
end

free!(object::Union{Queue,Event})::Nothing = free!(object.handle)
device(queue::Queue)::Device = Device(@produced ferry_queue_device(queue.handle::Address)::Address)
Base.wait(queue::Queue)::Nothing = @checked ferry_queue_wait(queue.handle::Address)
Base.wait(event::Event)::Nothing = @checked ferry_event_wait(event.handle::Address)
Base.isready(queue::Queue)::Bool = @produced ferry_queue_idle(queue.handle::Address)::Cint
Base.isready(event::Event)::Bool = @produced ferry_event_done(event.handle::Address)::Cint

"An event that happens when the work that is in the queue now has ended."
function record(queue::Queue; timed::Bool=false)::Event
    make() = @produced ferry_queue_record(queue.handle::Address, timed::Cint)::Address
    return Event(owned(make, event -> @native(ferry_event_destroy(event::Address)::Cvoid)))
end

"Makes the queue's later work wait for the event."
wait_for(queue::Queue, event::Event)::Nothing = @checked ferry_queue_wait_for(queue.handle::Address, event.handle::Address)

function seconds_since(event::Event, start::Event)::Float64
    return @produced ferry_event_seconds_since(event.handle::Address, start.handle::Address)::Float64
end

"Keeps the value alive until the work that is in the queue now has ended."
function keep_for(queue::Queue, value::Any)::Nothing
    @checked ferry_queue_call(queue.handle::Address, releaser()::Address, context_for(value)::Address)
end
