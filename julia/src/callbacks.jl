# Julia objects that the library holds, and Julia code that it calls.

mutable struct Root
    const value::Any
end

const roots = Base.IdSet{Root}()
const recent_exceptions = Dict{Int64,Tuple{Any,Vector{Any}}}()
const exception_count = Threads.Atomic{Cint}(0)
const callback_lock = Threads.SpinLock()

"Keeps the value alive until `release` is called with the result."
function context_for(value::Any)::Address
    root = Root(value)
    @lock callback_lock push!(roots, root)
    return pointer_from_objref(root)
end

root_at(context::Address)::Root = unsafe_pointer_to_objref(context)

function release(context::Address)::Cint
    @lock callback_lock delete!(roots, root_at(context))
    return 0
end

releaser()::Address = @cfunction(release, Cint, (Address,))

in_callback()::Bool = get(task_local_storage(), :ferry_in_callback, false)

"Calls the context's value, and returns 0 or the number of its exception."
function call_back(context::Address, arguments...)::Cint
    task = current_task()
    was_sticky, task.sticky = task.sticky, true  # the library's frames below must stay on this thread
    Threads.atomic_add!(running_callbacks, 1)
    try
        task_local_storage(() -> invokelatest(root_at(context).value, arguments...), :ferry_in_callback, true)
        return 0
    catch cause
        return note_exception(cause, catch_backtrace())
    finally
        Threads.atomic_sub!(running_callbacks, 1)
        task.sticky = was_sticky
    end
end

function note_exception(cause::Any, backtrace::Vector)::Cint
    number = Threads.atomic_add!(exception_count, Cint(1)) + 1
    @lock callback_lock begin
        recent_exceptions[number] = (cause, backtrace)
        delete!(recent_exceptions, number - 1024)
    end
    message = try
        replace(invokelatest(sprint, showerror, cause), '\0' => ' ')
    catch
        string(typeof(cause))
    end
    @ccall library.ferry_set_error(message::Cstring)::Cvoid
    return number
end

exception_numbered(number::Int64)::Union{Tuple,Nothing} = @lock callback_lock get(recent_exceptions, number, nothing)
