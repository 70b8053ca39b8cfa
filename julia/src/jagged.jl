"""
    JaggedArray(device, rows)

Vectors of any lengths in one block of a device's memory. A kernel takes it as two views: where each row starts, counted
from 0 and followed by the end, and the values.
"""
struct JaggedArray{T}
    starts::Vector{Int64}
    starts_on_device::DeviceArray{Int64,1}
    values::DeviceArray{T,1}
end

const Rows{T} = AbstractVector{<:AbstractVector{T}}

starts_of(rows::Rows)::Vector{Int64} = cumsum(Int64[0; map(length, rows)])
joined(rows::Rows{T}) where {T} = foldl(append!, rows; init=T[])

function JaggedArray(on::Device, rows::Rows{T}) where {T}
    starts = starts_of(rows)
    return JaggedArray{T}(starts, DeviceArray(on, starts), DeviceArray(on, joined(rows)))
end

Base.length(array::JaggedArray)::Int = length(array.starts) - 1
row_range(array::JaggedArray, row::Integer)::UnitRange{Int} = array.starts[row]+1:array.starts[row+1]
Base.getindex(array::JaggedArray, row::Integer)::DeviceArray = view(array.values, row_range(array, row))
device(array::JaggedArray)::Device = device(array.values)
free!(array::JaggedArray)::Nothing = foreach(free!, (array.starts_on_device, array.values))

function Base.Array(array::JaggedArray{T})::Vector{Vector{T}} where {T}
    values = Array(array.values)
    return [values[row_range(array, row)] for row in 1:length(array)]
end

function check_lengths(array::JaggedArray, rows::Rows)::Nothing
    starts_of(rows) == array.starts || throw(DimensionMismatch("the rows of a jagged copy differ in number or length"))
    return nothing
end

function Base.copyto!(to::JaggedArray{T}, from::Rows{T})::JaggedArray{T} where {T}
    check_lengths(to, from)
    copyto!(to.values, joined(from))
    return to
end

function Base.copyto!(to::Rows{T}, from::JaggedArray{T})::Rows{T} where {T}
    check_lengths(from, to)
    foreach(copyto!, to, Array(from))
    return to
end
