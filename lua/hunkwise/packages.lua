-- Approves the packages of a lock diff. The server writes the project's file.
local message = require("hunkwise.message")
local server = require("hunkwise.server")

local M = {}

---@param place hunkwise.Place
---@param packages? table[] As the server listed them. Without them, the package at the place.
---@param note string
local function approve(place, packages, note)
  local result = server.wait_at(place, "approve", { packages = packages, note = note })
  if result then
    local approved = result.approved
    message.info("approved " .. (#approved == 1 and approved[1] or #approved .. " packages"))
  end
end

---Approves the package under the cursor, or whose diff this is. Elsewhere it asks which.
---@param place hunkwise.Place
---@param note string
function M.approve(place, note)
  local found = server.wait_at(place, "packages")
  if not found then
    return
  elseif type(found.current) == "string" then
    return approve(place, nil, note)
  end
  local choices, all = {}, {}
  for _, package in ipairs(found.packages) do
    if package.approvable then
      local text = vim.trim(("%s  %s"):format(package.label, package.detail))
      table.insert(choices, { text = text, packages = { package } })
      table.insert(all, package)
    end
  end
  if #choices == 0 then
    return message.warn("no package here can be approved")
  elseif #choices > 1 then
    table.insert(choices, { text = ("All %d of them"):format(#choices), packages = all })
  end
  local function text_of(choice)
    return choice.text
  end
  vim.ui.select(choices, { prompt = "Approve:", format_item = text_of }, function(choice)
    return choice and approve(place, choice.packages, note)
  end)
end

return M
